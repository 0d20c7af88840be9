//! What is known about particular programs.

use std::path::Path;

/// They run the command that follows their own options.
const WRAPPERS: &[&str] =
    &["command", "doas", "env", "exec", "nice", "nohup", "npx", "sudo", "time", "timeout", "xargs"];
const SHELLS: &[&str] = &["bash", "dash", "eval", "sh", "zsh"];
/// They run whatever their arguments say, so no prefix of theirs is narrow.
const INTERPRETERS: &[&str] = &["awk", "node", "perl", "python", "python3", "ruby", "ssh", "tsx"];
const WITH_SUBCOMMANDS: &[&str] = &[
    "bun", "bunx", "cargo", "deno", "docker", "gh", "git", "go", "make", "npm", "npx", "pnpm",
    "yarn",
];

/// A command as the program's bare name and its arguments.
pub type Run<'a> = (&'a str, &'a [String]);

/// The command itself, and those that it may run as a wrapper.
pub fn runs(words: &[String]) -> Vec<Run<'_>> {
    let name = |at: usize| {
        Path::new(&words[at]).file_name().and_then(|it| it.to_str()).unwrap_or_default()
    };
    let is_wrapper = !words.is_empty() && WRAPPERS.contains(&name(0));
    let starts = (0..words.len()).take(if is_wrapper { 12 } else { 1 });
    starts.map(|at| (name(at), &words[at + 1..])).collect()
}

/// The lines of shell that a command is given to run.
pub fn scripts((name, args): Run<'_>) -> Vec<String> {
    match name {
        "eval" => vec![args.join(" ")],
        _ if SHELLS.contains(&name) => {
            args.iter().filter(|it| !it.starts_with('-')).cloned().collect()
        }
        _ => Vec::new(),
    }
}

/// The arguments from the subcommand on, past options such as git's `-C folder`.
pub fn past_options(mut args: &[String]) -> &[String] {
    while let [option, rest @ ..] = args
        && option.starts_with('-')
    {
        let has_value = matches!(
            option.as_str(),
            "-C" | "-c" | "--git-dir" | "--work-tree" | "--prefix" | "--filter"
        );
        args = rest.get(usize::from(has_value)..).unwrap_or_default();
    }
    args
}

/// What a command destroys, as the end of a sentence.
pub fn harm((name, args): Run<'_>) -> Option<&'static str> {
    let has = |words: &[&str]| {
        args.iter().any(|arg| words.iter().any(|it| arg.split('=').next() == Some(it)))
    };
    let has_flag = |letters: &[char]| {
        args.iter().any(|it| it.starts_with('-') && !it.starts_with("--") && it.contains(letters))
    };
    let is_forced = has(&["--force"]) || has_flag(&['f']);
    let subcommand = past_options(args).first().map_or("", String::as_str);
    Some(match (name, subcommand) {
        ("rm" | "shred" | "truncate", _) => "deletes files or their content",
        ("find", _) if has(&["-delete"]) => "deletes files or their content",
        ("find", _) if has(&["-exec", "-execdir", "-ok", "-okdir"]) => {
            "runs another command on many files"
        }
        ("dd" | "mkfs" | "wipefs", _) => "can overwrite a disk",
        ("sudo" | "doas" | "su", _) => "runs with an administrator's rights",
        ("chmod" | "chown", _) if has_flag(&['R']) || has(&["--recursive"]) => {
            "changes the rights of a whole folder"
        }
        ("git", "reset") if has(&["--hard"]) => "discards uncommitted work",
        ("git", "checkout" | "switch") if is_forced || has(&["--", ".", "--discard-changes"]) => {
            "discards uncommitted work"
        }
        ("git", "restore") if !has(&["--staged"]) || has(&["--worktree"]) => {
            "discards uncommitted work"
        }
        ("git", "clean") if is_forced => "deletes untracked files",
        ("git", "stash") if has(&["drop", "clear"]) => "deletes stashed work",
        ("git", "branch") if is_forced || has_flag(&['D']) => "can delete unmerged commits",
        ("git", "push")
            if is_forced
                || has_flag(&['d'])
                || has(&["--force-with-lease", "--delete", "--mirror"])
                || args.iter().any(|it| it.starts_with(['+', ':'])) =>
        {
            "rewrites a remote branch"
        }
        ("npm" | "pnpm" | "yarn" | "cargo", "publish" | "unpublish") => {
            "changes a published package"
        }
        _ => return None,
    })
}

/// The words that a rule for commands like this one should have.
pub fn prefix(words: &[String]) -> &[String] {
    let word = |at: usize| words.get(at).map_or("", String::as_str);
    let name = runs(words).first().map_or("", |it| it.0);
    let length = match word(1) {
        "run" | "exec" | "dlx" | "x" | "compose"
            if WITH_SUBCOMMANDS.contains(&name) && !word(2).starts_with('-') =>
        {
            3
        }
        "run" | "exec" | "dlx" | "x" | "compose" if WITH_SUBCOMMANDS.contains(&name) => words.len(),
        second if WITH_SUBCOMMANDS.contains(&name) && !second.starts_with('-') => 2,
        _ if [WITH_SUBCOMMANDS, WRAPPERS, SHELLS, INTERPRETERS]
            .iter()
            .any(|it| it.contains(&name)) =>
        {
            words.len()
        }
        _ => 1,
    };
    &words[..length.min(words.len())]
}
