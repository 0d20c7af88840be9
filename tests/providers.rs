//! The four wire formats, and what happens when a provider misbehaves.

use std::io::{BufRead, BufReader};

use crate::harness::*;

pub const MODELS: [&str; 4] = ["local/m", "claude/claude-sonnet-5-6", "gpt/gpt", "gemini/gemini-3"];

fn read(path: &str) -> Value {
    json!({ "path": path })
}

#[test]
fn a_turn_streams_thinks_and_calls_tools_in_parallel() {
    for model in MODELS {
        let world = World::new(&[("a.txt", "alpha\n"), ("b.txt", "beta\n")]);
        world.model.script([
            say("Looking.")
                .thinking("Two files.")
                .call("read_file", read("a.txt"))
                .call("read_file", read("b.txt")),
            say("Both are Greek: α, β.").thinking("Letters."),
            say("Yes."),
        ]);
        let run = world.tenon(&["run", "--json", "--model", model, "What is in them?"]).exits(0);
        let pieces = |kind: &str| -> Vec<String> {
            let events = run.events().into_iter().filter(|it| it["type"] == kind);
            events.map(|it| it["text"].as_str().unwrap().into()).collect()
        };
        assert_eq!(pieces("text").concat(), "Looking.Both are Greek: α, β.");
        assert_eq!(pieces("thinking"), ["Two f", "iles.", "Lett", "ers."]);
        let usage = json!({ "input": 40, "output": 7, "cacheRead": 60, "cacheWrite": 0 });
        assert_eq!(run.entries("assistant")[0]["usage"], usage);

        assert_eq!(world.tenon(&["run", "--continue", "Sure?"]).exits(0).stdout, "Yes.\n");
        let requests = world.model.requests();
        assert_eq!(requests[1].news(), ["1\talpha\n", "1\tbeta\n"]);
        assert!(requests[1].extends(&requests[0]) && requests[2].extends(&requests[1]));
        let replayed =
            if model.starts_with("gemini") { ["thoughtSignature"; 1] } else { ["Two files."] };
        assert_has(&requests[2].body.to_string(), &replayed);
        assert_lacks(&requests[2].body.to_string(), "skip_thought_signature");
    }
}

#[test]
fn thinking_is_not_replayed_after_the_model_or_the_prompt_changes() {
    let world = World::new(&[("a.txt", "alpha\n")]);
    let step =
        || [call("read_file", read("a.txt")).thinking("private").with_ids("functions.read:0")];
    world.turn(&[], step());
    world.turn(&["--continue", "--model", MODELS[1]], step());
    assert_lacks(&world.model.request(2).body.to_string(), "private");
    assert_has(&world.model.request(3).body.to_string(), &["signature", "private"]);

    world.write("AGENTS.md", "Be kind.");
    world.turn(&["--continue"], step());
    assert_lacks(&world.model.request(4).body.to_string(), "private");
    for model in [2, 3, 2, 0, 1] {
        world.turn(&["--continue", "--model", MODELS[model]], step());
    }
}

#[test]
fn passing_failures_are_retried_visibly_and_without_doubled_text() {
    for model in MODELS {
        let world = World::new(&[]);
        world.model.script([
            Step::status(429, "").header("retry-after", "0.1"),
            say("Hello").then_overloaded(),
            say("Hello, wor").then_cut(),
            say("Hello, world."),
        ]);
        let run = world.tenon(&["run", "--model", model, "Hi"]).exits(0);
        assert_has(
            &run.stderr,
            &["HTTP 429", "Attempt 2 follows in 0.1 s", "Overloaded", "Attempt 4"],
        );
        assert_eq!(run.stdout.replace('\n', ""), "Hello, world.");
    }
}

#[test]
fn retries_are_bounded() {
    let world = World::new(&[]);
    world.model.script(vec![Step::status(503, "<html>down</html>").header("retry-after", "0"); 5]);
    assert_has(&world.tenon(&["run", "Hi"]).exits(1).stderr, &["Attempt 5", "HTTP 503"]);
}

#[test]
fn a_dead_endpoint_or_a_wrong_key_is_explained_and_the_session_goes_on() {
    let world = World::new(&[]);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    world.settings(
        json!({ "endpoints": { "local": { "baseUrl": format!("http://{closed}/v1") } } }),
    );
    let run = world.tenon(&["run", "First"]).exits(1);
    assert_has(&run.stderr, &["Could not reach local", &closed.to_string(), "refused", "baseUrl"]);

    world.settings(json!({}));
    world.model.script([Step::status(401, r#"{"error":{"message":"Bad key."}}"#), say("Here.")]);
    let run = world.tenon(&["run", "--continue", "Second"]).exits(1);
    assert_has(&run.stderr, &["local/m answered HTTP 401: Bad key. Check the API key."]);
    world.tenon(&["run", "--continue", "Third"]).exits(0);
    assert_eq!(world.model.request(1).news(), ["First", "Second", "Third"]);
}

#[test]
fn bad_calls_get_errors_that_help_and_leave_a_valid_history() {
    // Gemini sends arguments as an object, so they cannot be cut off.
    for model in &MODELS[..3] {
        let world = World::new(&[]);
        let results = world.turn(
            &["--model", model],
            [
                say("").raw_call("write_file", r#"{"path": "a", "content": "cut"#).then_length(),
                call("read_file", json!({ "file": "a" })),
                call("read_file", json!({ "path": "a", "limit": "ten" })),
                call("browser:open", json!({})).call("", json!([])).with_ids(""),
            ],
        );
        assert_has(&results[0], &["not a complete JSON object"]);
        assert_has(&results[1], &["missing field `path`", "It takes: path, offset"]);
        assert_has(&results[2], &["limit: invalid type"]);
        assert_has(&results[3], &["no tool browser_open", "read_file", "no tool unnamed"]);
        assert!(!world.has("a"));
    }
}

#[test]
fn an_empty_or_cut_reply_does_not_spoil_the_next_request() {
    for model in MODELS {
        let world = World::new(&[]);
        world.model.script([say("").thinking("Hm."), say("Half a").then_length(), say("Whole.")]);
        world.tenon(&["run", "--model", model, "One"]).exits(0);
        assert_has(&world.tenon(&["run", "--continue", "Two"]).exits(1).stderr, &["limit"]);
        world.tenon(&["run", "--continue", "Three"]).exits(0);
    }
}

#[test]
fn the_usual_variables_need_no_settings_and_their_keys_go_nowhere_else() {
    let key = "sk-test-0123456789abcdef";
    for (provider, header, value) in [
        ("ANTHROPIC", "x-api-key", key.to_owned()),
        ("OPENAI", "authorization", format!("Bearer {key}")),
    ] {
        let world = World::new(&[("notes.txt", key)]);
        let url = world.model.url();
        let world = world
            .with_env(&format!("{provider}_API_KEY"), key)
            .with_env(&format!("{provider}_BASE_URL"), &url);
        std::fs::remove_file(world.settings_path()).unwrap();
        world.model.script([
            bash("env | grep -c API_KEY; cat notes.txt").call("read_file", read("notes.txt")),
            call("write_file", json!({ "path": "notes.txt", "content": "[key hidden by Tenon]!" })),
            Step::status(401, &format!("{key} is wrong")),
        ]);
        let run = world
            .tenon(&["run", "--json", "--full-access", "--approve", "all", "Use", key])
            .exits(1);

        assert_eq!(world.model.request(0).headers[header], value);
        assert_has(world.model.request(1).news()[0], &["0\n[key hidden by Tenon]"]);
        assert_eq!(world.read("notes.txt"), key);
        assert_lacks(&format!("{run:?} {}", world.model.request(2).body), key);
        let stored = world
            .program("grep")
            .args(["-rl", key, "--include=sessions.db*"])
            .arg(&world.tenon_home)
            .output();
        Run::from(stored.unwrap()).exits(1);
    }
}

#[test]
fn an_independent_mock_server_is_understood_in_every_format() {
    let world = World::new(&[("a.txt", "alpha\n")]);
    let calls = json!([{ "name": "read_file", "arguments": read("a.txt").to_string() }]);
    let fixtures = json!({ "fixtures": [
        { "match": { "hasToolResult": true }, "response": { "content": "It says alpha, and no more than that." } },
        { "match": { "userMessage": "Read it" }, "response": { "toolCalls": calls } },
    ] });
    world.write("fixtures.json", fixtures.to_string());
    let script = "const { LLMock } = require(process.argv[1]);
        const mock = new LLMock({ port: 0, host: '127.0.0.1' }).loadFixtureFile('fixtures.json');
        mock.start().then(console.log);
        process.stdin.resume().on('end', process.exit);";
    let mut node = world.program("node");
    node.args(["-e", script]).arg(tool("node_modules/@copilotkit/aimock"));
    let mut mock = node.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(mock.stdout.take().unwrap()).lines().next().unwrap().unwrap();

    for api in ["chat", "anthropic", "responses", "gemini"] {
        world.settings(
            json!({ "endpoints": { "local": { "baseUrl": if api == "gemini" { url.clone() } else { format!("{url}/v1") }, "api": api } } }),
        );
        let run = world.tenon(&["run", "--json", "Read it"]).exits(0);
        assert_eq!(run.entries("toolResult")[0]["output"], "1\talpha\n");
        assert_has(
            &run.entries("assistant")[1].to_string(),
            &["It says alpha, and no more than that."],
        );
    }
    mock.wait().unwrap();
}
