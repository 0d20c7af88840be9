//! Puts approvals to the person at the terminal.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::path::Path;

use anstyle::Style;
use tenon_agent::{Answer, Approval, Subject};
use tokio::sync::mpsc;

use super::terminal::{BOLD, CYAN, YELLOW, block, diff, paint};

/// Lines typed at the terminal, which need not be stdin: that may be a pipe.
pub struct Keyboard(mpsc::UnboundedReceiver<String>);

impl Keyboard {
    pub fn open() -> Option<Self> {
        if !io::stderr().is_terminal() {
            return None;
        }
        let device = File::open(if cfg!(windows) { "CONIN$" } else { "/dev/tty" }).ok()?;
        let (sender, receiver) = mpsc::unbounded_channel();
        std::thread::spawn(move || {
            BufReader::new(device)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Some(Self(receiver))
    }

    /// Forgets what was typed before a question was shown.
    pub fn discard(&mut self) {
        while self.0.try_recv().is_ok() {}
    }

    pub async fn line(&mut self) -> Option<String> {
        self.0.recv().await
    }
}

/// All of what would happen, never shortened.
pub fn describe(approval: &Approval, root: &Path) -> String {
    let subject = match &approval.subject {
        Subject::Command { command, .. } => {
            command.split('\n').map(|line| format!("  {}\n", paint(CYAN, line))).collect()
        }
        Subject::Edit { diffs } | Subject::Restore { diffs } => {
            diffs.iter().map(|it| diff("  ", it, root, usize::MAX)).collect()
        }
        Subject::Read { path } => block("  ", CYAN, &tenon_agent::shown(path, root)),
        Subject::Network { destination } => block("  ", CYAN, destination),
        Subject::Trust { claims } => claims.iter().map(|it| block("  ", CYAN, it)).collect(),
        Subject::Question => String::new(),
        Subject::Plan { text, .. } => block("  ", Style::new(), text),
        Subject::Tool { name, arguments } => block("  ", CYAN, &format!("{name} {arguments}")),
    };
    let warning = block("  ", YELLOW, approval.warning.as_deref().unwrap_or_default());
    let choices = approval
        .choices
        .iter()
        .zip(1..)
        .map(|(it, number)| block("  ", CYAN, &format!("{number} {it}")));
    block("? ", BOLD, &approval.question) + &subject + &warning + &String::from_iter(choices)
}

pub fn describe_plainly(approval: &Approval, root: &Path) -> String {
    anstream::adapter::strip_str(&describe(approval, root)).to_string()
}

pub fn choices(approval: &Approval) -> String {
    let reject = match approval.subject {
        Subject::Question => {
            return "  A number, your own answer, or nothing to skip\n> ".into();
        }
        Subject::Plan { .. } => {
            format!("{} (add what to change, to have it revised)", approval.reject)
        }
        Subject::Trust { .. } | Subject::Restore { .. } => approval.reject.clone(),
        _ => format!("{} (a reason may follow)", approval.reject),
    };
    let always = approval.always.iter().map(|label| ("a", label.as_str()));
    let all = [("y", &*approval.allow)]
        .into_iter()
        .chain(always)
        .chain([("n", &*reject)])
        .filter(|it| !it.1.is_empty());
    let all =
        all.map(|(key, label)| format!("  {} {}\n", paint(BOLD, key), paint(Style::new(), label)));
    all.collect::<String>() + "> "
}

pub fn parse(line: &str, approval: &Approval) -> Option<Answer> {
    let choice = line
        .trim()
        .parse()
        .ok()
        .and_then(|number: usize| approval.choices.get(number.checked_sub(1)?));
    if choice.is_some() || approval.subject == Subject::Question {
        return Some(Answer::Reply { text: choice.map_or(line.trim(), String::as_str).into() });
    }
    let (word, reason) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
    match word.trim_end_matches([',', ':']).to_lowercase().as_str() {
        "y" | "yes" | "run" if reason.is_empty() => Some(Answer::Allow),
        "a" | "always" if reason.is_empty() && approval.always.is_some() => Some(Answer::Always),
        "n" | "no" | "reject" => Some(Answer::Reject { reason: Some(reason.into()) }),
        _ => None,
    }
}
