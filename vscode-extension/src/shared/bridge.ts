// The messages between the panel and the extension host.

import type {
  Attachment,
  ChangesParams,
  DeviceList,
  DevToolsParams,
  Dictation,
  Event,
  ExportParams,
  ServerRequests,
} from "./server.ts";

/** What only VS Code can do. The host passes every other request on to the server. */
export interface HostRequests {
  /** The panel has loaded, and takes pushes from here on. */
  ready: (params: null) => { workbench: Workbench; saved: Record<string, unknown> };
  /** Keeps a value across reloads. `null` drops it. */
  save: (params: { key: string; value: unknown }) => void;
  /** The session that is on screen, whose approvals need no notification. */
  showing: (params: { session: string | null }) => void;
  openFile: (params: { path: string; root?: string; line?: number; column?: number }) => void;
  review: (params: ChangesParams & { path?: string }) => void;
  export: (params: ExportParams) => void;
  run: (params: { action: Action }) => void;
  confirm: (params: { question: string; yes: string }) => boolean;
  devTools: (params: DevToolsParams) => void;
  /** Lets the user pick a folder, and registers it with the main chat. */
  addProject: (params: null) => void;
  dictate: (params: { path?: string }) => null;
  editSettings: (params: null) => void;
  addEndpoint: (params: null) => void;
  /** Without `provider`, the user picks one. */
  connect: (params: { provider?: string }) => void;
}

export type Action = "devicesPanel" | "trust" | "restart" | "showLog";

export type Requests = ServerRequests & HostRequests;

export type ServerState =
  { type: "untrusted" | "starting" | "running" } | { type: "stopped"; reason: string };

export interface Folder {
  name: string;
  path: string;
}

/** The file that the user is in, or what they have selected in it. */
export type Place = Extract<Attachment, { type: "file" | "selection" }>;

export interface Workbench {
  server: ServerState;
  folders: Folder[];
  place: Place | null;
}

export type Page = "chat" | "sessions" | "settings" | "messages" | "library" | "devices";

export type Push =
  | { type: "workbench"; change: Partial<Workbench> }
  | { type: "events"; events: Event[] }
  | { type: "settingsChanged" }
  | { type: "show"; page: Page }
  | { type: "open"; session: string }
  | { type: "dictation"; heard: Dictation }
  | { type: "devices"; list: DeviceList }
  | { type: "newSession"; root?: string };

export interface Call {
  id: number;
  method: keyof Requests;
  params: unknown;
}

export type Reply = { type: "reply"; id: number } & ({ result: unknown } | { error: string });

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
