// Chooses the page to draw.

import { useEffect, type ComponentType } from "react";
import type { Page } from "../shared/bridge.ts";
import { Notice } from "./controls/Notice.tsx";
import { Chat } from "./pages/Chat.tsx";
import { Devices } from "./pages/Devices.tsx";
import { Library } from "./pages/Library.tsx";
import { Messages } from "./pages/Messages.tsx";
import { Sessions } from "./pages/Sessions.tsx";
import { Settings } from "./pages/Settings.tsx";
import { Unavailable } from "./pages/Unavailable.tsx";
import { call } from "./state/host.ts";
import { attempt, useStore } from "./state/store.ts";

const PAGES: Record<Page, ComponentType> = {
  chat: Chat,
  sessions: Sessions,
  settings: Settings,
  messages: Messages,
  library: Library,
  devices: Devices,
};

export function App() {
  const page = useStore((state) => state.page);
  const id = useStore(
    (state) => (state.server.type === "running" && state.session?.info.id) || null,
  );
  useEffect(() => attempt(call("showing", { session: page === "chat" ? id : null })), [page, id]);

  const Shown = id ? PAGES[page] : Unavailable;
  return (
    <>
      <Shown key={page === "sessions" ? page : id} />
      {Shown !== Chat && <Notice />}
    </>
  );
}
