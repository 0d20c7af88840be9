//! Holds a command line against the user's rules.

mod parse;
mod programs;

use std::fmt;

use self::parse::{Parsed, parse};
use crate::is_secrets_file;

/// How many shells within shells are looked into.
const MAX_DEPTH: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub enum Decision {
    Allow,
    Ask,
    Deny { rule: String },
}

#[derive(Debug, PartialEq, Eq)]
pub enum Caution {
    Destructive(&'static str),
    /// It names this file.
    Secrets(String),
}

#[derive(Debug)]
pub struct Judgement {
    pub decision: Decision,
    pub caution: Option<Caution>,
    /// The rules that would allow it. Empty if none could, or should.
    pub prefixes: Vec<String>,
}

/// A line is allowed if it only runs commands, and each of them starts with an `allow` rule. One
/// that calls for caution needs a rule with all of its words.
pub fn judge(line: &str, allow: &[String], deny: &[String]) -> Judgement {
    let parsed = parse(line);
    let all = with_scripts(&parsed, MAX_DEPTH);
    let caution = parsed.files.iter().find_map(|it| secret(it));
    let caution = caution.into_iter().chain(all.iter().filter_map(|words| caution_for(words)));
    let caution = caution.min_by_key(|it| matches!(it, Caution::Destructive(_)));
    if let Some(rule) =
        deny.iter().find(|rule| all.iter().any(|words| denies(&words_of(rule), words)))
    {
        return Judgement {
            decision: Decision::Deny { rule: rule.clone() },
            caution,
            prefixes: vec![],
        };
    }

    let rules: Vec<_> =
        allow.iter().map(|rule| words_of(rule)).filter(|it| !it.is_empty()).collect();
    let is_covered = |words: &[String]| match caution {
        Some(_) if caution_for(words).is_some() || all.len() > parsed.commands.len() => {
            rules.iter().any(|it| it == words)
        }
        _ => rules.iter().any(|rule| words.starts_with(rule)),
    };
    let open: Vec<_> = parsed.commands.iter().filter(|words| !is_covered(words)).collect();
    let is_allowed = parsed.is_plain && open.is_empty() && !parsed.commands.is_empty();
    let mut prefixes = Vec::new();
    for words in open.iter().filter(|_| parsed.is_plain && caution.is_none()) {
        let prefix = shlex::try_join(programs::prefix(words).iter().map(String::as_str));
        prefixes.extend(prefix.ok().filter(|it| !prefixes.contains(it)));
    }
    Judgement {
        decision: if is_allowed { Decision::Allow } else { Decision::Ask },
        caution,
        prefixes,
    }
}

/// The commands of a line, and those of the scripts that it hands to other shells.
fn with_scripts(parsed: &Parsed, depth: usize) -> Vec<Vec<String>> {
    let runs = parsed.commands.iter().flat_map(|words| programs::runs(words)).filter(|_| depth > 0);
    let inner = runs
        .flat_map(programs::scripts)
        .flat_map(|script| with_scripts(&parse(&script), depth - 1));
    parsed.commands.iter().cloned().chain(inner).collect()
}

fn words_of(rule: &str) -> Vec<String> {
    shlex::split(rule).unwrap_or_default()
}

fn denies(rule: &[String], words: &[String]) -> bool {
    let Some(&(program, wanted)) = programs::runs(rule).first() else { return false };
    programs::runs(words).into_iter().any(|(name, args)| {
        name == program
            && (args.starts_with(wanted) || programs::past_options(args).starts_with(wanted))
    })
}

fn caution_for(words: &[String]) -> Option<Caution> {
    let harm =
        || programs::runs(words).into_iter().find_map(programs::harm).map(Caution::Destructive);
    words.iter().skip(1).find_map(|it| secret(it)).or_else(harm)
}

fn secret(word: &str) -> Option<Caution> {
    let file = word.rsplit(['=', ':']).next()?;
    let is_code = file.contains(char::is_whitespace)
        || file.ends_with("process.env")
        || file.ends_with("meta.env");
    (!is_code && is_secrets_file(file.trim_end_matches('*').as_ref()))
        .then(|| Caution::Secrets(file.into()))
}

impl fmt::Display for Caution {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Destructive(harm) => write!(formatter, "It {harm}."),
            Self::Secrets(file) => write!(formatter, "It names {file}, which may hold secrets."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(allow: &[&str], deny: &[&str], line: &str) -> Judgement {
        let owned = |rules: &[&str]| rules.iter().map(|it| it.to_string()).collect::<Vec<_>>();
        judge(line, &owned(allow), &owned(deny))
    }

    #[test]
    fn a_rule_covers_its_own_command_and_no_other() {
        let decision = |line| with(&["ls", "npm test"], &[], line).decision;
        for line in [
            "ls",
            "ls -la 'a b' \"c\" *.ts",
            "npm test -- -t x 2>&1",
            "ls && npm test",
            "ls >/dev/null",
        ] {
            assert_eq!(decision(line), Decision::Allow, "{line}");
        }
        for line in [
            "ls && touch x",
            "ls; touch x",
            "ls\ntouch x",
            "ls | touch x",
            "ls & touch x",
            "ls $(touch x)",
            "ls `touch x`",
            "ls \"$(touch x)\"",
            "ls > x",
            "ls >> x",
            "ls 2> x",
            "ls <(touch x)",
            "ls $X",
            "PATH=. ls",
            "./ls",
            "lsof",
            "npm testx",
            "npm",
            "(ls)",
            "ls() { touch x; }; ls",
            "ls '",
            "",
            "ls <<E\n$(touch x)\nE",
            "ls >/dev/null x >y",
            "ls {a,b}",
        ] {
            assert_eq!(decision(line), Decision::Ask, "{line}");
        }
    }

    #[test]
    fn a_broad_rule_does_not_cover_a_destructive_command() {
        for line in [
            "git reset --hard",
            "git -C a push -f",
            "git push origin +main",
            "rm -rf src",
            "bash -c 'rm -r a'",
        ] {
            let judgement = with(&["git", "rm", "bash", "rm -rf dist"], &[], line);
            assert_eq!(judgement.decision, Decision::Ask, "{line}");
            assert!(
                matches!(judgement.caution, Some(Caution::Destructive(_)))
                    && judgement.prefixes.is_empty()
            );
        }
        assert_eq!(with(&["rm -rf dist"], &[], "rm -rf dist").decision, Decision::Allow);
        assert_eq!(with(&["rm -rf dist"], &[], "rm -rf dist src").decision, Decision::Ask);
        assert_eq!(with(&["git"], &[], "git push origin main").decision, Decision::Allow);
    }

    #[test]
    fn a_denied_command_is_found_wherever_it_is() {
        for line in [
            "git push",
            "ls && git push x",
            "echo $(git push)",
            "/usr/bin/git -C a push",
            "env A=1 git push",
            "A=1 'git' push",
            "sh -c 'git push'",
            "if true; then git push; fi",
        ] {
            assert_eq!(
                with(&["git"], &["git push"], line).decision,
                Decision::Deny { rule: "git push".into() },
                "{line}"
            );
        }
        assert_eq!(
            with(&["git"], &["git push"], "git commit -m 'git push'").decision,
            Decision::Allow
        );
    }

    #[test]
    fn naming_a_secrets_file_asks() {
        for line in ["cat .env", "cat < api/.env.local", "cat .env*", "git show HEAD:.env"] {
            let judgement = with(&["cat", "git"], &[], line);
            assert!(
                judgement.decision == Decision::Ask
                    && matches!(judgement.caution, Some(Caution::Secrets(_))),
                "{line}"
            );
        }
        assert_eq!(
            with(&["grep"], &[], "grep -r process.env .env.example").decision,
            Decision::Allow
        );
    }

    #[test]
    fn the_rules_on_offer_are_narrow_and_enough() {
        for (line, expected) in [
            ("npm run build -- --watch", &["npm run build"][..]),
            ("git status -s | head -3", &["git status", "head"]),
            ("node -e 'go()'", &["node -e 'go()'"]),
            ("echo $(date)", &[]),
        ] {
            let prefixes = with(&[], &[], line).prefixes;
            assert_eq!(prefixes, expected);
            assert_eq!(
                judge(line, &prefixes, &[]).decision == Decision::Allow,
                !expected.is_empty()
            );
        }
    }
}
