//! What commands can and cannot do in each sandbox, and that real work succeeds there.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::net::UnixListener;

use crate::harness::*;

const AUTO: &[&str] = &["--approve", "sandboxed"];
const ALL: &[&str] = &["--approve", "all"];

/// A local service of the user's that answers every request with `body`. Returns its port.
fn serve(body: impl Fn(&str) -> Vec<u8> + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = [0; 8192];
            let length = stream.read(&mut request).unwrap();
            let body = body(&String::from_utf8_lossy(&request[..length]));
            write!(
                stream,
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                body.len()
            )
            .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    port
}

fn node(script: &str) -> Step {
    bash(&format!("node --no-warnings -e '{script}'"))
}

fn fetch(port: &str) -> Step {
    node(&format!(
        "fetch(\"http://127.0.0.1:\" + {port}).then(r => r.text()).then(console.log, e => console.log(e.cause.code))"
    ))
}

#[test]
fn only_the_project_and_a_private_folder_are_writable_and_home_is_hidden() {
    for world in World::in_each_sandbox(&[]) {
        world.write(world.home.join("diary.txt"), "dear diary");
        world.write(world.home.join(".nvm/tool.txt"), "a toolchain");
        world.link("link", &world.home);
        let steps = [
            bash("echo a > made && echo b > $TMPDIR/b && cat made $TMPDIR/b ~/.nvm/tool.txt"),
            bash("cat ~/diary.txt link/diary.txt ../home/diary.txt $TENON_HOME/settings.json"),
            bash("touch ~/planted || touch link/planted || touch ~/.nvm/planted"),
        ];
        let told = world.turn(AUTO, steps);
        assert_eq!(told[0], "a\nb\na toolchain");
        assert_lacks(&told[1], "dear diary");
        assert_lacks(&told[1], "baseUrl");
        assert_has(&told[2], &["Exit code 1", "sandbox", "unsandboxed"]);
        assert!(!world.has("../home/planted") && !world.has("../home/.nvm/planted"));
    }
}

#[test]
fn hooks_and_editor_settings_stay_as_they_are() {
    for world in World::in_each_sandbox(&[(".vscode/tasks.json", "{}")]) {
        world.git(&["init"]);
        let config = world.read(".git/config");
        let plant = "echo x > .git/hooks/pre-commit; git config core.fsmonitor x; echo x > .vscode/tasks.json; \
                     mkdir .tenon; echo x > .tenon/settings.json; echo x > .mcp.json; echo x > fine";
        let told = world.turn(
            AUTO,
            [bash(plant), bash("mv .vscode moved; mkdir -p .vscode; echo y > .vscode/tasks.json")],
        );
        assert_has(&told[0], &[".mcp.json is protected"]);
        assert!(world.has("fine"));
        assert!(
            ![".git/hooks/pre-commit", ".tenon/settings.json", ".mcp.json"]
                .iter()
                .any(|it| world.has(it))
        );
        assert_eq!(
            (world.read(".git/config"), world.read(".vscode/tasks.json")),
            (config, "{}".into())
        );
    }
}

#[test]
fn git_init_and_commit_work_with_the_users_identity_and_in_a_worktree() {
    for world in World::in_each_sandbox(&[("a.txt", "a")]) {
        world.write(world.home.join(".gitconfig"), "[include]\npath = ~/dotfiles/me\n");
        world.write(
            world.home.join("dotfiles/me"),
            "[user]\nname = Tester\nemail = tester@example.com\n",
        );
        let commit = || bash("git add -A && git commit -qm work && git log -1 --format=%an");
        assert_eq!(world.turn(AUTO, [bash("git init -q"), commit()])[1], "Tester");
        world.git(&["worktree", "add", "../linked"]);
        world.write("../linked/b.txt", "b");
        assert_eq!(
            world.turn(&["--approve", "sandboxed", "-C", "../linked"], [commit()])[0],
            "Tester"
        );
    }
}

#[test]
fn a_local_service_is_reached_only_once_approved() {
    for world in World::in_each_sandbox(&[]) {
        let port = serve(|_| b"rows".into()).to_string();
        assert_has(&world.turn(AUTO, [fetch(&port)])[0], &["EACCES", &format!("localhost:{port}")]);
        assert_eq!(world.turn(ALL, [fetch(&port)])[0], "rows");
        world.settings(json!({ "sandbox": { "hosts": [format!("localhost:{port}")] } }));
        assert_eq!(world.turn(AUTO, [fetch(&port)])[0], "rows");
    }
}

#[test]
fn datagrams_and_other_programs_sockets_are_closed_but_its_own_work() {
    for world in World::in_each_sandbox(&[]) {
        let _theirs = UnixListener::bind(world.root.join("theirs.sock")).unwrap();
        let connect = |path| {
            format!(
                "net.connect({path}, () => {{ console.log(\"open\"); process.exit() }}).on(\"error\", e => console.log(e.code))"
            )
        };
        let steps = [
            node(
                "dgram.createSocket(\"udp4\").on(\"error\", e => { console.log(e.code); process.exit() }).bind(0, \"127.0.0.1\")",
            ),
            node(&connect("\"theirs.sock\"")),
            node(&format!(
                "const p = os.tmpdir() + \"/s\"; net.createServer().listen(p, () => {})",
                connect("p")
            )),
        ];
        let told = world.turn(AUTO, steps);
        assert_eq!(told[0], "EACCES");
        assert_has(&told[1], &["EACCES", "theirs.sock"]);
        assert_eq!(told[2], "open");
    }
}

#[test]
fn a_dev_server_is_reached_by_the_next_command_and_by_the_browser() {
    for world in World::in_each_sandbox(&[]) {
        let server = "node -e 's = http.createServer((_, r) => r.end(\"page\")).listen(0, () => fs.writeFileSync(\"port\", `${s.address().port}`))'";
        world.model.script([
            call("bash", json!({ "command": server, "background": true })),
            bash("until [ -s port ]; do sleep 0.05; done"),
            fetch("fs.readFileSync(\"port\")"),
        ]);
        let port = world.root.join("port");
        world.model.respond(move |_| {
            let mut browser =
                TcpStream::connect(format!("127.0.0.1:{}", std::fs::read_to_string(port).unwrap()))
                    .unwrap();
            browser.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
            say(&std::io::read_to_string(browser).unwrap())
        });
        assert_has(
            &world.tenon(&["run", "--approve", "sandboxed", "Go."]).exits(0).stdout,
            &["200 OK", "page"],
        );
        assert_eq!(world.model.request(3).last(), "page");
    }
}

/// The registry's name resolves nowhere: it is reached through the user's own proxy, which is the mock.
#[test]
fn npm_installs_through_the_gate_with_the_users_registry_and_then_tests() {
    for world in World::in_each_sandbox(&[(
        "package.json",
        r#"{ "scripts": { "test": "node -p 'require(`pad`)'" } }"#,
    )]) {
        world.write("../package/package.json", r#"{ "name": "pad", "version": "1.0.0" }"#);
        world.write("../package/index.js", "module.exports = 'padded';");
        let archive =
            world.program("tar").args(["cz", "-C", "..", "package"]).output().unwrap().stdout;
        let version = json!({ "name": "pad", "version": "1.0.0", "dist": { "tarball": "http://registry.invalid/pad.tgz" } });
        let listing = json!({ "name": "pad", "dist-tags": { "latest": "1.0.0" }, "versions": { "1.0.0": version } }).to_string();
        let proxy = serve(move |request| match request.split(' ').nth(1).unwrap() {
            "http://registry.invalid/pad.tgz" => archive.clone(),
            _ => listing.clone().into(),
        });
        world.write(world.home.join(".npmrc"), "registry=http://registry.invalid/\naudit=false\nfetch-retries=0\nupdate-notifier=false\n");
        let settings = world.home.join(".npmrc").display().to_string();
        let world = world
            .with_env("NPM_CONFIG_USERCONFIG", &settings)
            .with_env("HTTP_PROXY", &format!("http://127.0.0.1:{proxy}"));

        assert_has(
            &world.turn(AUTO, [bash("npm install pad")])[0],
            &["403", "did not let it connect to registry.invalid"],
        );
        let told = world.turn(ALL, [bash("npm install pad"), bash("npm test")]);
        assert_has(&told[0], &["added 1 package"]);
        assert_has(&told[1], &["padded"]);
    }
}

/// As above. The mock serves the repository's files, which git can fetch from.
#[test]
fn git_fetches_through_the_gate() {
    for world in World::in_each_sandbox(&[("../remote/a.txt", "a")]) {
        world.commit("../remote", "Theirs");
        world.git(&["-C", "../remote", "update-server-info"]);
        world.git(&["init"]);
        let files = world.root.join("../remote/.git");
        let proxy = serve(move |request| {
            let address = request.split([' ', '?']).nth(1).unwrap();
            std::fs::read(files.join(address.trim_start_matches("http://git.invalid/")))
                .unwrap_or_default()
        });
        let world = world.with_env("HTTP_PROXY", &format!("http://127.0.0.1:{proxy}"));
        let fetch =
            || bash("git fetch -q http://git.invalid/ main && git log --format=%s FETCH_HEAD");

        assert_has(&world.turn(AUTO, [fetch()])[0], &["did not let it connect to git.invalid"]);
        assert_eq!(world.turn(ALL, [fetch()])[0], "Theirs");
    }
}

#[test]
fn leaving_the_sandbox_always_asks() {
    let world = World::new(&[]);
    world.settings(json!({ "approvals": { "commands": "sandboxed", "allow": ["touch"] } }));
    world.model.script([
        call("bash", json!({ "command": "touch ../home/out", "unsandboxed": true })),
        say("Done."),
    ]);
    let mut lsp = world.lsp();
    let session = lsp.chat("Go.");
    let approval = lsp.approval();
    assert_eq!((&approval["leavesSandbox"], &approval["always"]), (&json!(true), &json!(null)));
    lsp.answer(&session, &approval, "allow");
    lsp.entry("turnEnd");
    assert!(world.has("../home/out"));
}
