//! Local devices on a network of the test's own, and BRICKS projects with the vendor's CLI.

use crate::harness::*;

const CLI: &str = "@fugood/bricks-cli/bin/bricks.js";

pub fn project() -> World {
    let tokens = json!({
        "home": { "workspaceId": "w0", "workspaceName": "Home" },
        "shop": { "workspaceId": "w1", "workspaceName": "The Shop" },
    });
    let config = json!({ "currentProfile": "home", "tokens": tokens, "devtoolsTokens": { "shop": { "w1": { "token": "a.b/c" } } } });
    let app = "\u{feff}{ \"id\": \"a1\", \"name\": \"Kiosk\", \"workspaceId\": \"w1\" }\r\n";
    World::new(&[
        ("application.json", app),
        ("../home/.bricks-cli/config.json", &config.to_string()),
    ])
}

/// Two devices and two servers that behave, each on its own subnet.
pub fn hosts(world: &World) -> Vec<Host> {
    let auth = json!({ "workspaceJwt": { "enabled": true } });
    let generators = json!([{ "type": "ggml-llm", "score": 71, "hasGpu": true, "usableBytes": 17_179_869_184_u64 }]);
    let roles = [
        json!({ "kind": "foundation", "port": 19851, "junk": true, "announce": { "deviceId": "d1", "name": "Till" },
            "probe": { "deviceId": "d1", "version": "2.25.0", "workspaceId": "w1", "protocols": ["cdp"], "auth": auth } }),
        json!({ "kind": "foundation", "port": 19852, "announce": { "deviceId": "d2", "name": "<b>Lobby</b>\u{1b}[2J\n" },
            "probe": { "deviceId": "d2", "version": "2.24.1", "workspaceId": "w9", "protocols": ["cdp"], "hasPasscode": true, "auth": auth } }),
        json!({ "kind": "buttress", "port": 2080, "announce": { "id": "b1", "name": "Studio", "version": "2.25.0" },
            "probe": { "id": "b1", "workspace": { "id": "w1" }, "authentication": { "required": true }, "generators": generators } }),
        json!({ "kind": "buttress", "port": 2080, "announce": { "id": "b2", "name": "Shy" }, "probe": "hang" }),
    ];
    roles.iter().zip(1..).map(|(role, subnet)| Host::start(world, subnet, role)).collect()
}

#[test]
fn the_scan_agrees_with_the_vendors_and_finds_hosts_that_ignore_broadcasts() {
    in_own_network(|| {
        let world = project();
        let _hosts = hosts(&world);
        world.npm_script("bricks", CLI);
        let vendor = |args: &str| {
            Run::from(world.program("bricks").args(args.split(' ')).output().unwrap()).stdout
        };
        let theirs = vendor("devtools scan --udp-only --no-project --verify -j")
            + &vendor("buttress scan -j");
        let ours: Value = world.tenon(&["devices", "--json"]).exits(0).stdout.parse().unwrap();
        let ids = Vec::from_iter(
            ours["devices"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap()),
        );
        assert_eq!(ids, ["d1", "d2", "b1", "b2"]);
        ids.iter().for_each(|id| assert_has(&theirs, &[&format!("\"{id}\"")]));

        let _more = [
            json!({ "kind": "foundation", "port": 8080, "mdns": "10.9.5.2", "probe": { "deviceId": "d5", "name": "Browsed" } }),
            json!({ "kind": "foundation", "port": 19851, "probe": { "deviceId": "d6", "name": "Typed" } }),
            json!({ "kind": "buttress", "port": 2080, "flood": 3000 }),
        ];
        let _more = Vec::from_iter(
            _more.iter().zip(5..).map(|(role, subnet)| Host::start(&world, subnet, role)),
        );
        let run = world.tenon(&["devices", "10.9.6.2", "10.9.1.2:x"]).exits(0);
        let expected = [
            "Till  Foundation 10.9.1.2:19851 2.25.0  This workspace, CDP, workspace auth\n",
            "<b>Lobby</b>[2J  Foundation",
            "Browsed",
            "Typed",
            "Studio  Buttress 10.9.3.2:2080 2.25.0  This workspace, JWT required, verified\n",
            "Shy  Buttress 10.9.4.2:2080   open, UDP only\n",
        ];
        assert_has(&run.stdout, &expected);
        assert_eq!(run.stdout.matches("flood").count(), 16);
        assert_has(&run.stderr, &["10.9.1.2:x", "Too many answers"]);
    });
}

#[test]
fn devtools_get_a_token_a_passcode_or_advice_and_prompts_hold_claims_as_data() {
    in_own_network(|| {
        let world = project();
        let locked = json!({ "kind": "foundation", "port": 1, "announce": { "deviceId": "d5", "auth": {} } });
        let _hosts = (hosts(&world), Host::start(&world, 5, &locked));
        let preview = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        world.write(
            ".bricks/devtools.json",
            json!({ "address": "10.9.1.2", "port": preview.local_addr().unwrap().port() })
                .to_string(),
        );
        let mut lsp = world.lsp();
        let session = lsp.ask("tenon/session/create", json!({}))["info"]["id"].take();
        let list = lsp.ask("tenon/session/scan", json!({ "session": session }));
        lsp.take(|it| it["method"] == "tenon/devices");
        let key = |at: usize| list["devices"][at]["key"].clone();
        let mut open = |key, passcode: Option<&str>| {
            lsp.ask(
                "tenon/session/devTools",
                json!({ "session": session, "key": key, "passcode": passcode }),
            )
        };
        assert_eq!(
            open(key(0), None)["url"],
            "http://10.9.1.2:19851/devtools-frontend/inspector.html?ws=10.9.1.2:19851/ws/a%2Eb%2Fc"
        );
        assert_eq!(open(key(1), None)["type"], "passcode");
        assert_has(&open(key(1), Some("1&2")).to_string(), &["/ws/1%262"]);
        assert_eq!(open(key(2), None)["type"], "advice");
        assert_has(&open(json!("preview"), None).to_string(), &["http://127.0.0.1:"]);

        let mut prompt = |action, keys| {
            lsp.request(
                "tenon/session/devicePrompt",
                json!({ "session": session, "action": action, "keys": keys }),
            )
        };
        assert_has(
            prompt("bind", [key(0), key(1)]).unwrap().as_str().unwrap(),
            &["/bricks-cli Bind", "d1", r"\u003cb>Lobby"],
        );
        assert_has(
            prompt("integrate", [key(3), key(4)]).unwrap().as_str().unwrap(),
            &["/bricks-ctor", "true", "ggml-llm, score 71, GPU, 16 GiB"],
        );
        prompt("inspect", [key(0), key(3)]).unwrap_err();
    });
}

#[test]
fn the_profile_and_the_skills_are_there_only_where_bricks_is_and_only_bricks_gets_the_sign_in() {
    let world = project();
    world.script(
        "bricks",
        r#"echo "$BRICKS_PROFILE"; grep -c currentProfile ~/.bricks-cli/config.json"#,
    );
    let steps = || [bash("bricks doctor"), bash("cat ~/.bricks-cli/config.json # bricks")];
    let told = world.turn(&["--approve", "all"], steps());
    assert_eq!(told[0], "shop\n1");
    assert_lacks(&told[1], "currentProfile");
    assert_has(&world.model.request(0).body.to_string(), &["bricks-cli: "]);
    assert_has(world.model.request(0).system(), &["shop (workspace The Shop)"]);
    assert_has(&world.turn(&["--approve", "sandboxed"], steps())[0], &["rejected"]);

    std::fs::remove_file(world.root.join("application.json")).unwrap();
    world.turn(&[], []);
    assert_lacks(&world.model.requests().pop().unwrap().body.to_string().to_lowercase(), "bricks");
}

#[test]
fn the_main_chat_switches_profile_and_clones_a_shared_app() {
    let world = project();
    let cli = r#"case "$1 $2" in
        "app share-info") echo '{ "releases": ["v1"] }' ;;
        "app share-new") echo "{ \"id\": \"new-in-$BRICKS_PROFILE\" }" ;;
        "ctor init") mkdir copy; echo "{ \"id\": \"$3\", \"name\": \"Copy\" }" >copy/application.json ;;
        esac"#;
    world.script("bricks", cli);
    let mut lsp = world.lsp();
    let snapshot = lsp.ask("tenon/session/create", json!({ "root": "MAIN" }));
    let session = snapshot["info"]["id"].as_str().unwrap();
    assert_eq!(snapshot["overview"]["profile"]["name"], "home");
    lsp.ask("tenon/session/set", json!({ "session": session, "profile": "shop" }));
    let commands = [
        "bricks app share-info s1 -j",
        "bricks app share-new --app-id s1 --version v1 -j",
        "bricks ctor init new-in-shop -y",
    ];
    let steps =
        [call("skill", json!({ "name": "bricks-cli" }))].into_iter().chain(commands.map(bash));
    let steps = steps.chain([call("open_created_project", json!({ "path": "copy" }))]);
    let told = world.turn(&["--session", session, "--approve", "all"], steps);
    assert_has(&told[0], &["bricks ctor init", "share-info", "share-new --app-id"]);
    assert_has(&told[2], &["new-in-shop"]);
    assert_eq!(lsp.snapshot(session)["overview"]["created"][0]["about"], "new-in-shop");
}

#[test]
fn the_vendors_server_waits_for_trust_and_its_structured_edit_is_judged_and_reverted() {
    in_own_network(|| {
        let world = project();
        world.npm_script("bricks", CLI);
        let search = || [call("mcp_search", json!({ "query": "simulator" }))];
        assert_has(&world.turn(&[], search())[0], &["There is no tool"]);
        assert_has(&world.turn(&["--trust"], search())[0], &["mcp__bricks-ctor__simulator"]);

        let (file, data) = (
            "subspaces/subspace-0/data.ts",
            "export const dCount = { __typename: 'Data', id: 'D1', type: 'number', value: 1 }\n",
        );
        world.write(file, data);
        world.write(
            "use.ts",
            "import { dCount } from './subspaces/subspace-0/data'\ndCount.value.toFixed()\n",
        );
        world.write("tsconfig.json", "{}");
        let edit =
            json!({ "file": file, "entry": "dCount", "set": { "value": "one" }, "verify": false });
        let steps = [call("mcp__bricks-ctor__edit_entry", edit)];
        let result = world.turn(&["--trust", "--approve", "all"], steps);
        assert_has(&result[0], &["edited dCount", "1 new error", "use.ts L2"]);
        world.tenon(&["run", "--continue", "/revert"]).exits(0);
        assert_eq!(world.read(file), data);
    });
}
