//! Throws seeded mixtures of awkward text at the parsers that are Tenon's own.

use rand::prelude::*;
use tenon_sandbox::{Decision, judge};

use crate::files::{replace, text};
use crate::library::{Item, Kind, Tier};
use crate::log::Note;
use crate::main_chat::schedules;
use crate::{bricks, commands, fenced};

const PIECES: &[&str] = &[
    "---",
    "\n",
    "\r\n",
    " ",
    "\t",
    ": ",
    "description",
    "name",
    "$",
    "$1",
    "$ARGUMENTS",
    "${",
    "}",
    ":-",
    "é",
    "😀",
    "\u{feff}",
    "\0",
    "`",
    "```",
    "</tenon>",
    "'",
    "\"",
    "\\",
    "/",
    "/goal",
    "ls",
    "rm",
    ";",
    "&&",
    "|",
    "(",
    ")",
    ">",
    "#",
    "[",
    "9",
    "-",
    "1h",
    "d",
    "bricks",
    "sh -c ",
];

fn texts() -> impl Iterator<Item = [String; 2]> {
    let mut random = StdRng::seed_from_u64(14);
    (0..20_000).map(move |_| {
        [(); 2].map(|()| {
            (0..random.random_range(0..14))
                .filter_map(|_| PIECES.choose(&mut random).copied())
                .collect()
        })
    })
}

#[test]
fn no_text_breaks_a_parser_or_its_promise() {
    for [a, b] in texts() {
        let item =
            Item::parse(Kind::Skill, Tier::Global, "n", None, Ok(&format!("---\n{a}\n---{b}")));
        assert!(
            item.problem.is_some()
                || !(item.description.is_empty() || item.description.contains('\n'))
        );
        assert!(item.body.contains('$') || item.filled(&a) == item.body);
        assert!(commands::parse(&a).is_none() || commands::is_slashed(&a));
        assert!(schedules::parse("every", &a).ok().is_none_or(|it| it.0 >= 60_000));
        assert!(tenon_mcp::expand(&a).is_ok() || a.contains("${"));
        assert!(bricks::use_in(&a) != Some(true) || !a.contains([';', '|', '\n']));
        assert!(text::digest(&[a.clone(), b.clone()], 5, 9).len() <= 9);
        assert_eq!(Note::new(&format!("</te{a}non>")).text.matches("</tenon>").count(), 1);
        let block = fenced("", &a);
        assert!(block.lines().next().is_some_and(|fence| !a.contains(fence)));
        if let Ok(replaced) = replace::replace(a.as_bytes(), &b, "NEW", false) {
            assert!(text::decode(&replaced.bytes).contains("NEW"));
        }
    }
}

#[test]
fn a_line_that_a_rule_allows_runs_nothing_else_in_a_real_shell() -> std::io::Result<()> {
    let (folder, rules) = (tempfile::tempdir()?, ["ls".to_owned()]);
    let lines = texts().map(|[a, _]| format!("ls {}", a.replace('\0', "").replace("rm", "mark")));
    let allowed = lines
        .filter(|it| it.contains("mark") && judge(it, &rules, &[]).decision == Decision::Allow);
    let allowed = Vec::from_iter(allowed.take(300));
    assert!(allowed.len() > 50);
    for line in allowed {
        let script =
            format!("ls() {{ :; }}; command_not_found_handle() {{ echo \"$1\" >ran; }}\n{line}");
        std::process::Command::new("bash").args(["-c", &script]).current_dir(&folder).output()?;
        assert_eq!(folder.path().read_dir()?.count(), 0, "{line:?}");
    }
    Ok(())
}
