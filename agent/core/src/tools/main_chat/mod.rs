//! The tools that only the main chat has.

mod direct;
mod projects;
mod recall;

use super::Definition;

pub fn definitions() -> impl Iterator<Item = Definition> {
    let all = [
        Definition::writing::<projects::Open>(
            "open_created_project",
            "Registers a folder as a project, so that you can read it and start sessions in it.",
        ),
        Definition::reading::<projects::List>("list_projects", "Lists the registered projects."),
        Definition::reading::<recall::Query>(
            "query_sessions",
            "Searches past sessions, best match first. Without a query, lists the latest.",
        ),
        Definition::reading::<recall::Read>(
            "read_session",
            "Reads a session's transcript, shortened.",
        ),
        Definition::writing::<direct::Archive>(
            "archive_session",
            "Hides a session. The user can restore it.",
        ),
        Definition::writing::<direct::Start>(
            "new_session",
            "Starts a session in the background. Do not wait or poll: its report will come as a message.",
        ),
        Definition::writing::<direct::Send>(
            "send_session_message",
            "Sends a session a message. A report follows.",
        ),
        Definition::writing::<direct::Stop>(
            "stop_session",
            "Stops a running session, and keeps its history.",
        ),
        Definition::writing::<direct::Later>(
            "schedule",
            "Sends a prompt to a session later or repeatedly, or cancels that. Without arguments, lists the schedules.",
        ),
    ];
    all.into_iter().map(|it| Definition { needs_turn: true, ..it })
}
