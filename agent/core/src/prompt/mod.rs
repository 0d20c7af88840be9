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
