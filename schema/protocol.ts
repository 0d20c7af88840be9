// Generated from the Rust types by `cargo xtask generate`.

export type AnswerParams = { session: string, approval: string, } & ({ "decision": "allow" } | { "decision": "always" } | { "decision": "reply", text: string, } | { "decision": "reject",
/**
 * Passed on to the model.
 */
reason?: string, });

export type ApplyEditParams = { uri: string,
/**
 * The version that the edits are for.
 */
version: number, edits: Array<{ range: Record<'start' | 'end', { line: number, character: number }>, newText: string }>, };

export type ApplyEditResult = {
/**
 * The version that was saved. Absent if the buffer was at another version, and is unchanged.
 */
version?: number, };

export type Approval = { id: string,
/**
 * The tool call that waits for it.
 */
callId: string | null,
/**
 * The question in one line.
 */
question: string, subject: Subject,
/**
 * Why it deserves a second look, such as that a command is destructive.
 */
warning: string | null,
/**
 * Whether a yes lets the agent out of a sandbox that is otherwise on.
 */
leavesSandbox: boolean,
/**
 * The label of the `allow` answer, such as "Run". It is empty where there is no such answer.
 */
allow: string,
/**
 * The label of the `reject` answer.
 */
reject: string,
/**
 * The label of the `always` answer, if that is on offer.
 */
always: string | null,
/**
 * Further answers. One is given as a `reply`.
 */
choices: Array<string>, };

export type Attachment = { "type": "image", data: string, } | { "type": "imageFile", path: string, } | { "type": "file", path: string, } | { "type": "selection", path: string, first: number, last: number, text: string, };

/**
 * A part of a reply. `provider` is what the provider needs back with it, such as a signature.
 */
export type Block = { "type": "text", text: string, } | { "type": "thinking", text: string, } | { "type": "toolCall" } & ToolCall;

export type ChangeKind = "created" | "edited" | "deleted";

export type ChangesParams = { session: string, turn: number, };

/**
 * How the editors show the chat.
 */
export type ChatSettings = {
/**
 * Enter sends a message. Otherwise Ctrl+Enter does.
 */
enterSends: boolean,
/**
 * Show the model's thinking.
 */
showThinking: boolean,
/**
 * Offer the panel that shows what is exchanged with the model.
 */
showMessages: boolean, };

export type CommandInfo = {
/**
 * Without the slash.
 */
name: string, arguments: string, description: string, kind: CommandKind, };

export type CommandKind = "builtIn" | "skill" | "prompt";

export type CompilerStatus = {
/**
 * What it is busy with, such as loading a project.
 */
activity: string | null,
/**
 * In all files, open or not.
 */
errors: number,
/**
 * What is not checked, and why.
 */
notes: Array<string>, };

export type CreateParams = {
/**
 * A folder's path. The default is the first workspace folder. `MAIN` is the main chat.
 */
root?: string, model?: string, };

export type DevTools = { "type": "open", url: string, } | { "type": "passcode" } | { "type": "advice", text: string, };

export type DevToolsParams = { session: string, key: string, passcode?: string, };

export type DeviceAction = "inspect" | "bind" | "integrate";

export type DeviceKind = "foundation" | "buttress";

export type DeviceList = { devices: Array<DeviceRow>,
/**
 * The ways of looking that failed.
 */
problems: Array<string>,
/**
 * Whether the project's simulator is running. Its DevTools have the key `preview`.
 */
preview: boolean, };

export type DevicePromptParams = { session: string, action: DeviceAction, keys: Array<string>, };

export type DeviceRow = { key: string, badges: Array<string>, kind: DeviceKind,
/**
 * With the port of its HTTP service.
 */
address: string, id: string, name: string, version: string, workspace: string,
/**
 * Whether its HTTP probe answered.
 */
verified: boolean,
/**
 * Whether it has DevTools.
 */
cdp: boolean,
/**
 * Whether it takes, or for a server demands, a workspace's token.
 */
workspaceAuth: boolean, passcode: boolean,
/**
 * Whether it has no sign-in at all.
 */
open: boolean, generators: Array<string>, };

/**
 * All that has been heard so far.
 */
export type Dictation = { settled: string,
/**
 * It follows `settled`, and may still change.
 */
tentative: string, notice: string | null, problem: VoiceProblem | null, ended: boolean, };

export type EngineInfo = { id: string, name: string, ready: boolean,
/**
 * Whether `/engine install ID` would make it ready.
 */
installable: boolean,
/**
 * Its version and where it comes from, or what is missing.
 */
status: string, };

export type EngineOption = { id: string, name: string, current: string, choices: Array<OptionChoice>, };

export type EngineView = { name: string,
/**
 * Its own models, modes and the like.
 */
options: Array<EngineOption>, };

export type Entry = { id: number, parent: number | null,
/**
 * Milliseconds since 1970.
 */
time: number, } & ({ "type": "epoch" } & Epoch | { "type": "user" } & UserMessage | { "type": "note" } & Note | { "type": "assistant" } & Reply | { "type": "toolResult" } & ToolResult | { "type": "checkpoint", } | { "type": "spent", usage: Usage, } | { "type": "subAgent", session: string, title: string, } | { "type": "command", text: string, } | { "type": "revert", turn: number, redo: boolean, paths: Array<string>, } | { "type": "rewind", from: number, } | { "type": "compaction", summary: string, keepFrom: number, } | { "type": "fork", session: string, title: string, } | { "type": "report" } & Report | { "type": "turnEnd" } & TurnEnd);

/**
 * What every request starts with, from here to the next epoch.
 */
export type Epoch = { model: string, system: string, tools: Array<ToolSpec>, };

export type Event = {
/**
 * Counts up by one over all sessions of this process.
 */
seq: number, session: string, } & ({ "type": "session", info: SessionInfo, } | { "type": "overview", overview: Overview, } | { "type": "entry", entry: Entry, } | { "type": "reset" } | { "type": "text", text: string, } | { "type": "thinking", text: string, } | { "type": "retry", attempt: number, delayMs: number, reason: string, } | { "type": "activity", text: string | null, } | { "type": "toolStarted", callId: string, title: string, } | { "type": "toolOutput", callId: string, text: string, } | { "type": "approvalRequested", approval: Approval, } | { "type": "approvalResolved", id: string, } | { "type": "notice", text: string, });

/**
 * A place in the editor that went along with a message.
 */
export type Excerpt = { path: string,
/**
 * Such as `src/cart.ts:4-9`.
 */
label: string,
/**
 * What the model reads.
 */
text: string, };

export type ExportParams = { session: string, format: Format, };

export type FileDiff = { path: string, kind: ChangeKind, added: number, removed: number,
/**
 * The hunks of a unified diff, without file headers. Empty for a binary file.
 */
patch: string, };

/**
 * Both sides of a turn's change to one file, for an editor's diff view.
 */
export type FileVersions = { path: string,
/**
 * Absent where the file did not exist.
 */
before: string | null, after: string | null,
/**
 * The texts are empty, because the file is binary or no copy of it is left.
 */
opaque: boolean, reverted: boolean, };

export type ForkParams = { session: string, turn?: number, };

export type Format = "markdown" | "json";

/**
 * An objective that the agent works toward, turn after turn.
 */
export type Goal = { objective: string,
/**
 * Milliseconds since 1970.
 */
started: number, turns: number,
/**
 * What is left to do, or why it is paused.
 */
reason: string, paused: boolean, };

/**
 * A PNG or JPEG image that is within every provider's limits.
 */
export type Image = {
/**
 * A short hash of the content, by which text can refer to the image.
 */
id: string, mediaType: string,
/**
 * In base64.
 */
data: string, width: number, height: number, };

export type Item = { kind: ItemKind, tier: Tier, name: string, description: string,
/**
 * Absent for a bundled one.
 */
path: string | null,
/**
 * Why it is not in use.
 */
problem: string | null, };

export type ItemKind = "skill" | "agent" | "prompt";

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type LibraryChange = { "type": "create", kind: ItemKind, name: string, global: boolean, } | { "type": "delete", path: string, } | { "type": "addServer", line: string, global: boolean, } | { "type": "deleteServer", name: string, } | { "type": "plugin", action: PluginAction, name: string, };

export type LibraryParams = { session: string, change: LibraryChange, };

export type LibraryView = { items: Array<Item>, servers: Array<ServerInfo>, plugins: Array<Plugin>, marketplaces: Array<string>,
/**
 * The files of MCP servers and hooks that could not be read.
 */
problems: Array<string>, };

export type ListParams = { root?: string, query?: string, archived?: boolean, };

export type ListenParams = {
/**
 * The editor's language.
 */
language?: string,
/**
 * The file that the user is in, whose names they may speak.
 */
path?: string,
/**
 * Whether the server runs on another machine than the user's.
 */
remote?: boolean, };

export type Live = {
/**
 * The reply that is being written.
 */
text: string, thinking: string, activity: string | null, tools: Array<RunningTool>, approvals: Array<Approval>, };

export type MentionsParams = { session: string, query: string, };

/**
 * What a client shows about a model.
 */
export type ModelInfo = {
/**
 * As `provider/model`.
 */
id: string, name: string, provider: string, providerName: string, contextWindow: number | null, maxOutputTokens: number | null,
/**
 * Whether it can see images, if that is known.
 */
vision: boolean | null,
/**
 * Its levels besides `auto`, from least to most. Empty if it does not think.
 */
thinking: Array<ThinkingLevel>, price: Price | null, };

export type ModifiedParams = { uri: string, modified: boolean, };

export type Note = { text: string,
/**
 * The instructions file that the note carries.
 */
instructions?: string,
/**
 * The verdict that the note carries.
 */
verdict?: Verdict,
/**
 * Whether plan mode is on, if that is what the note tells.
 */
planning?: boolean,
/**
 * The id of the image that the note describes.
 */
image?: string, };

export type OptionChoice = { value: string, name: string, };

export type Outcome = "done" | "aborted" | "failed" | "invalid";

export type Overview = {
/**
 * The model of the next turn, as `provider/model`. Absent while none is set up.
 */
model: string | null, thinking: ThinkingLevel, sandbox: SandboxMode, planning: boolean, goal: Goal | null, queue: Array<Queued>, todos: Array<Todo>,
/**
 * About how many tokens the next request has, and how many the model takes.
 */
contextTokens: number, contextWindow: number | null,
/**
 * All of the session's requests added up.
 */
spent: Usage,
/**
 * Present if a CLI engine backs the session. Then its options stand for the model, the
 * thinking level and the sandbox mode.
 */
engine: EngineView | null, schedules: Array<Schedule>,
/**
 * The projects that this main chat has registered.
 */
created: Array<ProjectInfo>,
/**
 * Present where BRICKS is in use.
 */
profile: Profile | null,
/**
 * Those that the session could switch to.
 */
profiles: Array<Profile>, };

export type PartAction = "install" | "update" | "cancel" | "remove";

export type PartView = { part: VoicePart, name: string, status: string,
/**
 * Present while it is being installed.
 */
percent: number | null, actions: Array<PartAction>, };

export type Plugin = { name: string, description: string,
/**
 * Absent once its marketplace is removed.
 */
marketplace: string | null, installed: boolean, enabled: boolean, };

export type PluginAction = "add" | "forget" | "install" | "update" | "enable" | "disable" | "remove";

/**
 * US dollars for a million tokens. Cached tokens without a price of their own cost as input.
 */
export type Price = { input: number, output: number, cacheRead: number | null, cacheWrite: number | null, };

export type Problem = { path: string,
/**
 * From 1.
 */
line: number,
/**
 * From 1, in UTF-16 units.
 */
column: number, severity: string,
/**
 * Such as `TS2554`.
 */
code: string, message: string, };

export type ProblemKind = "off" | "remote" | "runtime" | "model" | "microphone" | "permission";

export type Profile = { name: string,
/**
 * The workspace's name.
 */
workspace: string, };

export type ProjectInfo = { path: string, name: string,
/**
 * A BRICKS app's id and stage.
 */
about: string | null, };

export type ProjectParams = { path: string, registered: boolean, };

/**
 * What a client shows about a provider or an endpoint. It never holds a key.
 */
export type ProviderInfo = { id: string, name: string,
/**
 * Whether its models are on offer.
 */
ready: boolean,
/**
 * One line: where its credentials come from, or what it needs.
 */
status: string,
/**
 * Whether Tenon has saved credentials for it, which signing out removes.
 */
signedIn: boolean,
/**
 * The ways to sign in, best first.
 */
methods: Array<SignInMethod>, };

export type ProviderParams = { provider: string, };

export type Queued = { id: number,
/**
 * The start of its text.
 */
text: string,
/**
 * It waits for the end of the turn, not just for the next step.
 */
followUp: boolean,
/**
 * It is another session's report.
 */
report: boolean, };

export type Reply = { blocks: Array<Block>, stop: Stop, usage: Usage, };

export type Report = { text: string, diffs: Array<FileDiff>, };

export type Role = "user" | "thinking" | "assistant" | "call" | "result";

export type RootParams = {
/**
 * A folder's path.
 */
root?: string, };

export type RunningTool = { callId: string, title: string,
/**
 * The end of its output so far.
 */
output: string, };

export type Said = { role: Role,
/**
 * The tool's name and the call's id, for a call and for its result.
 */
call: string | null, text: string,
/**
 * How many images went with it.
 */
images: number, };

/**
 * The choices of `/sandbox`.
 */
export type SandboxMode = "ask" | "auto" | "off";

export type ScanParams = { session: string,
/**
 * More hosts to probe, as `host` or `host:port`.
 */
addresses?: Array<string>, };

export type Schedule = { id: number, prompt: string,
/**
 * Such as `every 1h, next on Jan 4 at 15:00`.
 */
when: string, };

export type SendParams = { session: string,
/**
 * A prompt, or a slash command.
 */
text: string, attachments?: Array<Attachment>,
/**
 * During a turn, wait for its end. Otherwise the message reaches the model at the next step.
 */
followUp?: boolean,
/**
 * The id of an earlier message of the user's. It and all after it give way to this one.
 */
replace?: number, };

/**
 * Where an accepted message is. It is in the store either way.
 */
export type Sent = {
/**
 * The id of the entry that opened a turn.
 */
turn?: number,
/**
 * Its id in the queue.
 */
queued?: number, };

export type ServerInfo = { name: string,
/**
 * In words: starting, its count of tools, or why it failed.
 */
status: string, ready: boolean,
/**
 * Whether it has an address, and so may have a sign-in.
 */
remote: boolean,
/**
 * The file that names it, unless that is a plugin's.
 */
file: string | null, };

export type SessionInfo = { id: string, root: string,
/**
 * Whether it is a main chat. In a list, its root may then be `MAIN`.
 */
main: boolean,
/**
 * The CLI engine that backs it.
 */
engine: string | null,
/**
 * Empty until the first message.
 */
title: string, model: string | null, status: Status, archived: boolean, created: number, updated: number, };

export type SessionParams = { session: string, };

export type SetParams = { session: string, title?: string, archived?: boolean, model?: string, thinking?: ThinkingLevel, sandbox?: SandboxMode,
/**
 * The id of one of a CLI engine's options, and its new value.
 */
option?: [string, string],
/**
 * The main chat's BRICKS profile.
 */
profile?: string, };

export type SetSettingParams = { key: Array<string>, value: JsonValue, };

export type SettingsView = {
/**
 * The user's settings file. It may not exist yet.
 */
path: string,
/**
 * Its JSON Schema, with descriptions and defaults.
 */
schema: JsonValue,
/**
 * What the file says, with keys masked.
 */
values: JsonValue,
/**
 * What applies in this project.
 */
chat: ChatSettings,
/**
 * Whether to offer voice input.
 */
voice: boolean,
/**
 * Why the settings cannot be used.
 */
error: string | null, };

export type SignInMethod = "key" | "browser" | "device" | "cli";

export type SignInParams = { provider: string, method: SignInMethod,
/**
 * For the method `key`.
 */
key?: string, };

/**
 * What the user must do to sign in.
 */
export type SignInPrompt = {
/**
 * The http or https page to open.
 */
url: string,
/**
 * The code to enter there.
 */
userCode: string | null, };

/**
 * A session as of event `seq`. A client goes on from there with the events that have a higher number.
 */
export type Snapshot = { seq: number, info: SessionInfo, overview: Overview, entries: Array<Entry>, live: Live, };

export type Status = "idle" | "running" | "waiting" | "elsewhere" | "interrupted";

/**
 * Why a reply ended.
 */
export type Stop = "complete" | "length" | "refused" | "interrupted";

/**
 * Exactly what is being approved.
 */
export type Subject = { "type": "command", command: string, sandboxed: boolean, } | { "type": "edit", diffs: Array<FileDiff>, } | { "type": "read", path: string, } | { "type": "network", destination: string, } | { "type": "trust", claims: Array<string>, } | { "type": "question" } | { "type": "plan", path: string, text: string, } | { "type": "restore", diffs: Array<FileDiff>, } | { "type": "tool", name: string, arguments: string, };

/**
 * How hard the model thinks before it answers. A model that lacks a level uses its nearest.
 */
export type ThinkingLevel = "auto" | "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";

/**
 * A later tier's item takes the place of an earlier one's of the same name.
 */
export type Tier = "bundled" | "plugin" | "global" | "project";

export type Todo = { text: string, status: TodoStatus, };

export type TodoStatus = "pending" | "doing" | "done";

export type ToolCall = { id: string, name: string,
/**
 * The JSON text as the model wrote it, which may not parse.
 */
arguments: string, };

export type ToolResult = { callId: string,
/**
 * One line for the user that says what the call was.
 */
title: string, status: ToolStatus,
/**
 * Exactly what the model reads, the verdict's text included.
 */
output: string, images: Array<Image>, diffs: Array<FileDiff>, verdict?: Verdict,
/**
 * The to-do list from here on.
 */
todos?: Array<Todo>,
/**
 * For the user alone: a script and its calls, or a sub-agent's calls.
 */
trace?: string, };

export type ToolSpec = { name: string, description: string,
/**
 * A JSON Schema of the arguments.
 */
parameters: JsonValue, };

export type ToolStatus = "ok" | "error" | "rejected" | "interrupted";

/**
 * One agent's side of a session.
 */
export type Transcript = {
/**
 * `Main`, or a sub-agent's title.
 */
agent: string, model: string, system: string, tools: Array<ToolSpec>, messages: Array<Said>, };

export type TurnEnd = {
/**
 * The id of the turn's first entry.
 */
turn: number,
/**
 * The files that the turn changed, without patches and up to a cap.
 */
changes: Array<FileDiff>, outcome: Outcome,
/**
 * Why the turn failed.
 */
error?: string,
/**
 * The full check of a turn that changed code. Its new errors are the agent's own.
 */
verdict?: Verdict, };

/**
 * Token counts of one request. `input` leaves out what the cache counts cover.
 */
export type Usage = { input: number, output: number, cacheRead: number, cacheWrite: number,
/**
 * In US dollars, where the model's price is known.
 */
cost?: number, };

export type UserMessage = { text: string, images: Array<Image>, excerpts: Array<Excerpt>,
/**
 * The session whose report this is. Then it is not the user's.
 */
reportOf: string | null, };

/**
 * What the agent's changes did to the whole project.
 */
export type Verdict = { status: VerdictStatus,
/**
 * The verdict in words, as the model reads it.
 */
text: string, new: number, fixed: number, older: number,
/**
 * The new errors, up to a cap.
 */
errors: Array<Problem>,
/**
 * The older errors in the files that were touched, up to a cap. The model gets only their count.
 */
olderHere: Array<Problem>, };

export type VerdictStatus = "checked" | "stillChecking" | "notChecked";

export type VoiceChangeParams = { part: VoicePart, action: PartAction, };

export type VoicePart = "runtime" | "model";

export type VoiceProblem = { kind: ProblemKind,
/**
 * What is wrong, and how to mend it.
 */
text: string, };

export type WithdrawParams = { session: string, id: number, };
