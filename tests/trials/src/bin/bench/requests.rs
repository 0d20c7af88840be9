//! Language requests through Tenon, and straight to the native compiler's own server.

use std::time::Instant;

use tenon_harness::{Lsp, json};
use tenon_trials::projects;

use crate::{Args, median, milliseconds};

const FILE: &str = "src/internal/operators/map.ts";

pub fn time(_: &Args) {
    let world = projects::open("rxjs", "7");
    let mut own = world.program("node");
    own.args(["node_modules/typescript/bin/tsc", "--lsp", "--stdio"]);
    let mut servers = [world.lsp(), Lsp::over(own, &world.root, json!({}))];
    let text = world.read(FILE);
    let (line, column) = text
        .lines()
        .enumerate()
        .find_map(|(at, it)| Some((at, it.find("source.subscribe(")?)))
        .unwrap();
    servers.iter_mut().for_each(|lsp| lsp.open(FILE, &text));
    servers[0].take(|it| it["method"] == "tenon/status" && it["params"]["activity"].is_null());

    println!("\n| Request | Through Tenon, ms | Compiler's own server, ms |\n|---|--:|--:|");
    for method in ["definition", "hover", "completion"] {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..300 {
            for (lsp, times) in servers.iter_mut().zip(&mut times) {
                let began = Instant::now();
                let answer = lsp.ask(
                    &format!("textDocument/{method}"),
                    lsp.at(FILE, line as u32, column as u32 + 7),
                );
                times.push(milliseconds(began.elapsed()));
                assert!(!answer.is_null());
            }
        }
        let [ours, theirs] = times.map(median);
        println!("| {method} | {ours:.2} | {theirs:.2} |");
    }
    servers.into_iter().for_each(Lsp::kill);
}
