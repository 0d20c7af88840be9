//! Decides which parts of a TypeScript project an edit can reach.
