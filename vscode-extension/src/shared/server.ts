// Pairs each of the server's `tenon/*` methods with its generated types.

import type * as p from "../../../schema/protocol.ts";

export type * from "../../../schema/protocol.ts";

export interface ServerRequests {
  "tenon/session/create": (params: p.CreateParams) => p.Snapshot;
  "tenon/session/list": (params: p.ListParams) => p.SessionInfo[];
  "tenon/session/open": (params: p.SessionParams) => p.Snapshot;
  "tenon/session/send": (params: p.SendParams) => p.Sent;
  "tenon/session/withdraw": (params: p.WithdrawParams) => p.UserMessage;
  "tenon/session/abort": (params: p.SessionParams) => null;
  "tenon/session/resume": (params: p.SessionParams) => p.Sent;
  "tenon/session/answer": (params: p.AnswerParams) => null;
  "tenon/session/set": (params: p.SetParams) => null;
  "tenon/session/fork": (params: p.ForkParams) => p.Snapshot;
  "tenon/session/changes": (params: p.ChangesParams) => p.FileVersions[];
  "tenon/session/commands": (params: p.SessionParams) => p.CommandInfo[];
  "tenon/session/mentions": (params: p.MentionsParams) => string[];
  "tenon/session/messages": (params: p.SessionParams) => p.Transcript[];
  "tenon/session/export": (params: p.ExportParams) => string;
  "tenon/session/library": (params: p.SessionParams) => p.LibraryView;
  "tenon/session/changeLibrary": (params: p.LibraryParams) => string | null;
  "tenon/session/scan": (params: p.ScanParams) => p.DeviceList;
  "tenon/session/devicePrompt": (params: p.DevicePromptParams) => string;
  "tenon/session/devTools": (params: p.DevToolsParams) => p.DevTools;
  "tenon/engines": (params: p.RootParams) => p.EngineInfo[];
  "tenon/projects": (params: p.RootParams) => p.ProjectInfo[];
  "tenon/projects/set": (params: p.ProjectParams) => null;
  "tenon/voice": (params: p.RootParams) => p.PartView[];
  "tenon/voice/change": (params: p.VoiceChangeParams) => null;
  "tenon/voice/start": (params: p.ListenParams) => null;
  "tenon/voice/stop": (params: p.RootParams) => null;
  "tenon/models": (params: p.RootParams) => p.ModelInfo[];
  "tenon/providers": (params: p.RootParams) => p.ProviderInfo[];
  "tenon/providers/signIn": (params: p.SignInParams) => null;
  "tenon/providers/signOut": (params: p.ProviderParams) => null;
  "tenon/providers/refresh": (params: p.ProviderParams) => p.ModelInfo[];
  "tenon/settings": (params: p.RootParams) => p.SettingsView;
  "tenon/settings/set": (params: p.SetSettingParams) => null;
}

export interface ServerNotifications {
  "tenon/event": p.Event;
  "tenon/status": p.CompilerStatus;
  "tenon/settingsChanged": null;
  "tenon/signInPrompt": p.SignInPrompt;
  "tenon/devices": p.DeviceList;
  "tenon/dictation": p.Dictation;
  "tenon/reveal": p.SessionParams;
}

/** Stands for the main chat wherever a root is named. */
export const MAIN = "MAIN";

type Method = (params: never) => unknown;
export type Params<M extends Method> = Parameters<M>[0];
export type Result<M extends Method> = ReturnType<M>;
