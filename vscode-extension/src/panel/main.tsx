// The panel's entry point.

import { createRoot } from "react-dom/client";
import { App } from "./App.tsx";
import { start } from "./state/sessions.ts";
import { attempt } from "./state/store.ts";

const root = document.body.appendChild(document.createElement("main"));
createRoot(root).render(<App />);
attempt(start());
