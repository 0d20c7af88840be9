//! Supervises TypeScript compilers and says what each edit broke. It knows no agent.
