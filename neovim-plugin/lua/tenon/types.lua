---@meta
---The parts of the protocol that the plugin reads. `schema/protocol.ts` has all of it.

---@class tenon.Info
---@field id string
---@field root string
---@field title string
---@field status 'idle'|'running'|'waiting'|'elsewhere'|'interrupted'
---@field archived boolean
---@field main boolean
---@field updated integer

---@class tenon.Overview
---@field model? string
---@field thinking string
---@field sandbox string
---@field planning boolean
---@field goal? { objective: string, started: integer, turns: integer, reason: string, paused: boolean }
---@field queue { id: integer, text: string, followUp: boolean }[]
---@field todos { text: string, status: 'pending'|'doing'|'done' }[]
---@field contextTokens integer
---@field contextWindow? integer
---@field engine? { name: string, options: { id: string, name: string, current: string }[] }
---@field schedules { id: integer, prompt: string, when: string }[]
---@field created { name: string, about?: string }[]
---@field profile? { workspace: string }
---@field spent { cost?: number }

---@alias tenon.Diff { path: string, added: integer, removed: integer, patch: string }
---@alias tenon.Problem { path: string, line: integer, column: integer, code: string, message: string }
---@alias tenon.Verdict { status: string, text: string, new: integer, errors: tenon.Problem[], olderHere: tenon.Problem[] }

---@class tenon.Entry
---@field id integer
---@field parent? integer
---@field type string
---@field verdict? tenon.Verdict
---@field [string] any

---@class tenon.Approval
---@field id string
---@field question string
---@field subject { type: string, [string]: any }
---@field warning? string
---@field allow string
---@field always? string
---@field reject string
---@field choices string[]

---@class tenon.Live
---@field text string
---@field thinking string
---@field activity? string
---@field tools { callId: string, title: string, output: string }[]
---@field approvals tenon.Approval[]

---@class tenon.Snapshot
---@field seq integer
---@field info tenon.Info
---@field overview tenon.Overview
---@field entries tenon.Entry[]
---@field live tenon.Live

---@class tenon.Event
---@field seq integer
---@field session string
---@field type string
---@field [string] any

---@class tenon.Line
---@field text string
---@field group? string Its highlight. Without one it is Markdown.
---@field fold? string Its value of 'foldexpr'.
---@field place? { path: string, line: integer, column: integer }
