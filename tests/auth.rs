//! Keys, sign-in and the lists of models. The scripted server stands in for each vendor's services.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use crate::harness::*;

fn answer(body: Value) -> Step {
    Step::status(200, &body.to_string())
}

fn with_provider(id: &str, mut settings: Value) -> World {
    let world = World::new(&[]);
    settings["baseUrl"] = world.model.url().into();
    if id != "google-vertex" && id != "anthropic" {
        settings["authUrl"] = world.model.url().into();
    }
    world.write(world.settings_path(), json!({ "providers": { id: settings } }).to_string());
    world
}

#[test]
fn a_saved_key_is_private_lists_its_provider_and_can_be_forgotten() {
    let world = with_provider("anthropic", json!({}));
    world.tenon(&["models"]).exits(2);
    world.tenon_with_input(&["auth", "login", "anthropic"], b"two words").exits(2);
    world
        .tenon_with_input(
            &["auth", "login", "anthropic"],
            b"\xEF\xBB\xBFsk-ant-0123456789abcdef\r\n",
        )
        .exits(0);
    assert_eq!(
        world.tenon_home.join("data/credentials.json").metadata().unwrap().permissions().mode()
            & 0o777,
        0o600
    );
    assert_has(
        &world.tenon(&["auth"]).stdout,
        &["anthropic", "Uses a saved key", "openai", "Needs"],
    );
    assert!(world.tenon(&["models"]).stdout.lines().all(|it| it.starts_with("anthropic/")));

    world.model.script([say("Hi.")]);
    assert_has(
        &world.tenon(&["run", "--model", "anthropic/claude-sonnet-5-6", "Hi"]).exits(0).stderr,
        &["cached", "$"],
    );
    assert_eq!(world.model.request(0).headers["x-api-key"], "sk-ant-0123456789abcdef");
    world.tenon(&["auth", "logout", "anthropic"]).exits(0);
    world.tenon(&["run", "Hi"]).exits(2);
}

#[test]
fn a_browser_sign_in_is_renewed_when_its_token_is_refused() {
    let world = with_provider("openai-codex", json!({}));
    let tokens = |n: u8| {
        answer(
            json!({ "access_token": format!("access-{n}"), "refresh_token": format!("refresh-{n}"), "expires_in": 3600 }),
        )
    };
    world.model.script([tokens(1), Step::status(401, ""), tokens(2), say("Hi."), say("Again.")]);
    let mut login = world.command(&["auth", "login", "openai-codex"]).spawn().unwrap();
    let line = BufReader::new(login.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let page = url::Url::parse(line.strip_prefix("Open ").unwrap()).unwrap();
    let field = |name: &str| page.query_pairs().find(|it| it.0 == name).unwrap().1.into_owned();
    assert_eq!(
        (field("agent_name_hint"), field("code_challenge_method")),
        ("Tenon".into(), "S256".into())
    );
    let callback = url::Url::parse(&field("redirect_uri")).unwrap();
    for (state, status) in [("forged".to_owned(), "400"), (field("state"), "200")] {
        let mut browser = TcpStream::connect(("127.0.0.1", callback.port().unwrap())).unwrap();
        write!(
            browser,
            "GET {}?code=c&client_id=mine&state={state} HTTP/1.1\r\n\r\n",
            callback.path()
        )
        .unwrap();
        assert_has(&std::io::read_to_string(browser).unwrap(), &[status]);
    }
    assert!(login.wait().unwrap().success());

    world.tenon(&["run", "Hi"]).exits(0);
    world.tenon(&["run", "Hi"]).exits(0);
    let requests = world.model.requests();
    assert_has(requests[0].body.as_str().unwrap(), &["code=c", "code_verifier=", "client_id=mine"]);
    assert_has(requests[2].body.as_str().unwrap(), &["refresh_token=refresh-1"]);
    assert_eq!(
        [1, 3, 4].map(|it| &requests[it].headers["authorization"]),
        ["Bearer access-1", "Bearer access-2", "Bearer access-2"]
    );
}

#[test]
fn an_editor_signs_in_with_a_device_code_and_tenon_names_itself() {
    let world = with_provider("github-copilot", json!({ "clientId": "mine", "models": ["m"] }));
    world.model.script([
        answer(json!({ "device_code": "d", "user_code": "AB-12", "verification_uri": "https://example.com/device", "interval": 0 })),
        answer(json!({ "error": "authorization_pending" })),
        answer(json!({ "access_token": "granted" })),
        say("Hi."),
    ]);
    let mut lsp = world.lsp();
    assert_eq!(lsp.ask("tenon/models", json!({})), json!([]));
    lsp.ask("tenon/providers/signIn", json!({ "provider": "github-copilot", "method": "device" }));
    assert_eq!(lsp.take(|it| it["method"] == "tenon/signInPrompt")["params"]["userCode"], "AB-12");
    assert_eq!(lsp.ask("tenon/models", json!({}))[0]["id"], "github-copilot/m");
    assert_lacks(&lsp.ask("tenon/providers", json!({})).to_string(), "granted");
    lsp.chat("Hi");
    lsp.entry("turnEnd");
    let headers = world.model.request(3).headers;
    assert!(
        headers["authorization"] == "Bearer granted" && headers["user-agent"].starts_with("tenon/"),
        "{headers:?}"
    );
}

#[test]
fn vertex_uses_application_default_credentials() {
    let world =
        with_provider("google-vertex", json!({ "project": "p", "location": "europe-west1" }));
    let login = json!({ "type": "authorized_user", "refresh_token": "r", "client_id": "c", "client_secret": "s", "token_uri": world.model.url() + "/token" });
    world.write(
        world.home.join(".config/gcloud/application_default_credentials.json"),
        login.to_string(),
    );
    world.model.script([answer(json!({ "access_token": "borrowed" })), say("Hi.")]);
    world.tenon(&["run", "--model", "google-vertex/gemini-3", "Hi"]).exits(0);
    let request = world.model.request(1);
    assert_has(
        &request.path,
        &["/v1/projects/p/locations/europe-west1/publishers/google/models/gemini-3:"],
    );
    assert_eq!(request.headers["authorization"], "Bearer borrowed");
}

#[test]
fn an_endpoint_is_asked_for_its_models_and_the_settings_override_the_catalogue() {
    let world = World::new(&[]);
    let priced = json!({ "baseUrl": world.model.url(), "models": [{ "id": "m", "price": { "input": 1000, "output": 0 } }] });
    world.settings(json!({ "model": null, "endpoints": { "open": { "baseUrl": world.model.url() }, "priced": priced } }));
    world.model.script([
        answer(json!({ "data": [{ "id": "qwen", "max_model_len": 32000 }] })),
        say("Hi."),
    ]);
    world.tenon(&["models", "--refresh", "open"]).exits(0);
    assert_has(&world.tenon(&["models"]).stdout, &["open/qwen", "32k tokens", "priced/m"]);
    let run = world.tenon(&["run", "--json", "--model", "priced/m", "Hi"]);
    assert_eq!(run.entries("assistant")[0]["usage"]["cost"], 0.1);
}

#[test]
fn an_unknown_model_a_spent_quota_and_a_stall_each_say_what_to_do() {
    let world = World::new(&[]);
    world.settings(
        json!({ "endpoints": { "local": { "baseUrl": world.model.url(), "timeoutSeconds": 1 } } }),
    );
    let error = |status, code| {
        Step::status(status, &json!({ "error": { "code": code, "message": "No." } }).to_string())
    };
    world.model.script([
        error(404, "model_not_found"),
        error(429, "insufficient_quota"),
        say("Half").then_hang(),
        say("Whole."),
    ]);
    assert_has(&world.tenon(&["run", "Hi"]).exits(1).stderr, &["tenon models"]);
    assert_has(&world.tenon(&["run", "Hi"]).exits(1).stderr, &["credit and limits"]);
    assert_has(&world.tenon(&["run", "Hi"]).exits(0).stderr, &["sent nothing for 1 s"]);
}
