//! Builds the system prompt.

pub mod instructions;

use std::path::Path;

use instructions::Instructions;

/// Holds nothing that changes more often than daily, since each change costs the prompt cache.
pub fn system(root: &Path, typescript: bool, instructions: &[Instructions]) -> String {
    let mut sections = vec![include_str!("system.md").to_owned()];
    if typescript {
        sections.push(include_str!("typescript.md").to_owned());
    }
    sections.push(format!(
        "Project root: {}\nPlatform: {}\nDate: {}\n",
        root.display(),
        std::env::consts::OS,
        jiff::Zoned::now().date()
    ));
    sections.extend(instructions.iter().map(|it| it.text.clone()));
    sections.join("\n")
}

/// What sets a main chat, or a session in a BRICKS workspace, apart.
pub fn role(session: &crate::Session) -> Option<String> {
    let profile = session
        .profile()
        .map(|it| format!("BRICKS profile: {} (workspace {})\n", it.name, it.workspace));
    let parts =
        session.project.is_main.then(|| include_str!("main.md").into()).into_iter().chain(profile);
    Some(String::from_iter(parts)).filter(|it| !it.is_empty())
}

/// A sub-agent keeps the project's instructions, and gets its own after them.
pub fn for_sub_agent(system: &str, instructions: &str) -> String {
    format!(
        "{system}\nYou are a sub-agent. You cannot ask the user, and your last message is all that your caller gets. \
         Your changes get no verdict: use `diagnostics` if you have it.\n\n{instructions}\n"
    )
}
