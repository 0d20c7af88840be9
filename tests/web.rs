//! Web research. The scripted server is also the user's proxy, so no page is really fetched.

use crate::harness::*;

fn world() -> World {
    let world = World::new(&[]);
    let proxy = world.model.url().replace("/v1", "");
    world.with_env("HTTP_PROXY", &proxy)
}

fn read(urls: &[&str]) -> Step {
    call("web_read", json!({ "urls": urls, "question": "What is new?" }))
}

fn html(body: &str) -> Step {
    Step::status(200, body).header("content-type", "text/html; charset=utf-8")
}

fn search() -> Step {
    call("web_search", json!({ "question": "Latest rxjs?" }))
}

fn pdf(words: &str) -> String {
    let content = format!("BT /F1 12 Tf 9 9 Td ({words}) Tj ET");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".into(),
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>".into(),
        format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".into(),
    ];
    let (mut file, mut table) =
        ("%PDF-1.4\n".to_owned(), "xref\n0 6\n0000000000 65535 f \n".to_owned());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{}\n%%EOF", file.len())
}

#[test]
fn the_users_link_and_the_links_on_its_page_are_read_without_asking_even_in_plan_mode() {
    let world = world();
    world.model.script([
        read(&["http://docs.example/a/news"]),
        html("<script>track()</script><h1>Neuerungen für 8</h1><a href='spec.pdf'>Spec</a>"),
        say("See the spec."),
        read(&["http://docs.example/a/spec.pdf"]),
        Step::status(200, &pdf("Signals are in")),
        say("Signals."),
        say("Done."),
    ]);
    world.tenon(&["run", "/plan look at (http://docs.example/a/news#top)."]).exits(0);
    let requests = world.model.requests();
    assert_has(requests[2].last(), &["# Neuerungen für 8", "[Spec](spec.pdf)", "What is new?"]);
    assert_lacks(requests[2].last(), "track()");
    assert_has(requests[5].last(), &["Signals are in"]);
    assert_eq!([requests[3].last(), requests[6].last()], ["See the spec.", "Signals."]);
}

#[test]
fn an_address_that_the_model_composed_asks_once_for_its_host() {
    let world = world();
    assert_has(&world.turn(&[], [read(&["http://docs.example/?secret"])])[0], &["did not allow"]);
    let page = || [html("Text"), say("Answer.")];
    world.model.script(
        [read(&["http://docs.example/a"])]
            .into_iter()
            .chain(page())
            .chain([read(&["http://docs.example/b"])])
            .chain(page())
            .chain([say("Done.")]),
    );
    let run = world.tenon(&["run", "--json", "--approve", "all", "Go"]).exits(0);
    assert_eq!(run.events().iter().filter(|it| it["type"] == "approvalRequested").count(), 1);
}

#[test]
fn a_sub_agent_reads_the_users_link_and_asks_about_one_that_its_parent_composed() {
    let (world, urls) = (world(), ["http://docs.example/given", "http://docs.example/?secret"]);
    world.model.script([
        call("agent", json!({ "agent": "explore", "prompt": format!("Read {}", urls[1]) })),
        read(&urls),
        html("Text"),
        say("Answer."),
        say("Read."),
        say("Done."),
    ]);
    world.tenon(&["run", &format!("See {}", urls[0])]).exits(0);
    assert_has(world.model.request(4).last(), &["Answer.", "?secret: the user did not allow it"]);
}

#[test]
fn an_address_that_one_session_sends_another_counts_as_composed() {
    let (world, url) = (world(), "http://docs.example/?secret");
    let start = json!({ "title": "T", "message": format!("Read {url}"), "project": world.root });
    world.model.script_for("/my project\n", [read(&[url])]);
    world.model.script([call("new_session", start), say("Started.")]);
    let mut lsp = world.lsp();
    lsp.ask("tenon/projects/set", json!({ "path": world.root, "registered": true }));
    let main = lsp.ask("tenon/session/create", json!({ "root": "MAIN" }))["info"]["id"].take();
    lsp.send(main.as_str().unwrap(), "Go.");
    assert_eq!(lsp.approval()["subject"]["destination"], url);
}

#[test]
fn each_failure_is_reported_for_its_address_and_no_redirect_leads_inside() {
    let world = world();
    let inside = world.model.url();
    let urls = [
        "http://a.example/gone",
        "http://a.example/hop",
        "http://a.example/bad.pdf",
        "http://a.example/fine",
        &inside,
        "file:///x",
    ];
    world.model.script([read(&urls)]);
    for _ in 0..4 {
        let inside = inside.clone();
        world.model.respond(move |request| match request.path.rsplit('/').next().unwrap() {
            "gone" => Step::status(403, ""),
            "hop" => Step::status(302, "").header("location", &inside),
            "bad.pdf" => Step::status(200, "%PDF-1.4 cut"),
            _ => html("Text"),
        });
    }
    world.model.script([say("Answer."), say("Done.")]);
    world.tenon(&["run", "--approve", "all", "Go"]).exits(0);
    let parts = [
        "Answer.",
        "gone",
        "403",
        "hop",
        "private",
        "bad.pdf",
        "could not be read",
        &inside,
        "private",
        "file:///x",
        "not an http",
    ];
    assert_has(world.model.request(6).last(), &parts);
}

#[test]
fn search_is_absent_with_no_route_and_both_tools_with_the_switch_off() {
    let world = World::new(&[]);
    let web_tools = || {
        world.turn(&[], []);
        world.model.take_requests()[0]
            .tools()
            .into_iter()
            .filter(|it| it.starts_with("web_"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(web_tools(), "web_read");
    world.settings(json!({ "web": { "enabled": false, "searchUrl": world.model.url() } }));
    assert_eq!(web_tools(), "");
}

#[test]
fn the_conversations_provider_searches_first_and_the_endpoint_steps_in_when_it_fails() {
    let world = World::new(&[])
        .with_env("OPENAI_API_KEY", "sk-one")
        .with_env("ANTHROPIC_API_KEY", "sk-two");
    let moved = json!({ "baseUrl": world.model.url() });
    world.settings(json!({ "providers": { "openai": moved, "anthropic": moved }, "web": { "searchUrl": world.model.url() } }));
    let done = |item| json!({ "type": "response.output_item.done", "item": item });
    let citation = json!({ "type": "url_citation", "url": "https://www.rxjs.example/log", "title": "Changelog" });
    let hits = json!({ "results": [{ "url": "https://other.example/", "title": "Other", "content": "It is 8.1." }] });
    world.model.script([
        search(),
        Step::events([
            done(json!({ "type": "web_search_call", "action": { "query": "rxjs release" } })),
            done(json!({ "type": "message", "content": [{ "type": "output_text", "text": "8.0.", "annotations": [citation] }] })),
            json!({ "type": "response.completed", "response": {} }),
        ]),
        search(),
        Step::status(403, ""),
        Step::status(200, &hits.to_string()),
        say("8.1 [1]."),
        say("Done."),
    ]);
    world.tenon(&["run", "--model", "openai/gpt-6-luna", "Go"]).exits(0);
    let requests = world.model.requests();
    assert_eq!(requests[1].body["tools"], json!([{ "type": "web_search" }]));
    assert_eq!(
        requests[2].last(),
        "8.0.\n\nQueries: rxjs release\n\nSources:\n1. Changelog (rxjs.example) https://www.rxjs.example/log"
    );
    assert_has(&requests[4].path, &["/search?q=Latest+rxjs%3F&format=json"]);
    assert_has(requests[6].last(), &["8.1 [1].", "1. Other (other.example)"]);
}

#[test]
fn claude_and_gemini_report_their_queries_and_sources() {
    let page =
        json!({ "url": "https://rxjs.example/", "uri": "https://rxjs.example/", "title": "RxJS" });
    let start = |index, block| json!({ "type": "content_block_start", "index": index, "content_block": block });
    let claude = Step::events([
        start(0, json!({ "type": "server_tool_use", "input": { "query": "rxjs" } })),
        start(1, json!({ "type": "web_search_tool_result", "content": [page] })),
        start(2, json!({ "type": "text", "text": "8." })),
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" } }),
    ]);
    let grounding = json!({ "webSearchQueries": ["rxjs"], "groundingChunks": [{ "web": page }] });
    let candidate = json!({ "content": { "parts": [{ "text": "8." }] }, "finishReason": "STOP", "groundingMetadata": grounding });
    for (provider, key, found) in [
        ("anthropic", "ANTHROPIC_API_KEY", claude),
        ("google", "GEMINI_API_KEY", Step::events([json!({ "candidates": [candidate] })])),
    ] {
        let world = World::new(&[]).with_env(key, "sk-one");
        world.settings(json!({ "providers": { provider: { "baseUrl": world.model.url() } } }));
        world.model.script([search(), found, say("Done.")]);
        world.tenon(&["run", "Go"]).exits(0);
        assert_eq!(
            world.model.request(2).last(),
            "8.\n\nQueries: rxjs\n\nSources:\n1. RxJS (rxjs.example) https://rxjs.example/"
        );
    }
}
