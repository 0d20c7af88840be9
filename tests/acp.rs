//! `tenon acp` and `tenon mcp`, with other people's clients.

use crate::harness::*;

#[test]
fn the_official_client_drives_a_whole_session() {
    let world = World::typescript(&[("a.ts", "export const a: number = 1;\n")]);
    world.settings(crate::engines::awkward("1"));
    world.tenon(&["run", "--engine", "odd", "On an engine"]).exits(0);
    world.model.script([
        edit("a.ts", "= 1", "= true"),
        bash("echo hi"),
        call("mcp__odd__grow", json!({})),
        edit("a.ts", "true", "2"),
        say("Done."),
        say("Streaming").then_hang(),
    ]);
    let mut node = world.program("node");
    node.arg(peer("acp-client.mjs")).arg(binary()).arg(tool("node_modules"));
    let run = Run::from(node.output().unwrap());
    assert!(run.code == Some(0) && run.stderr.is_empty(), "{}", run.stderr);
    assert_has(&world.tenon(&["sessions"]).stdout, &["Change it"]);
    assert_has(world.model.request(5).last(), &["`````\n````\nfenced\n````\n`````"]);
}

#[test]
fn any_mcp_client_gets_the_typescript_tools() {
    let files =
        [("a.ts", "export const one = 1;\n"), ("b.ts", "import { one } from './a';\none();\n")];
    let world = World::typescript(&files);
    let script = "const sdk = (name) => import(`${process.argv[1]}/dist/esm/client/${name}.js`);
        const client = new (await sdk('index')).Client({ name: 'test', version: '1' });
        const server = { command: process.argv[2], args: ['mcp'], env: process.env };
        await client.connect(new (await sdk('stdio')).StdioClientTransport(server));
        console.log((await client.listTools()).tools.map((it) => it.name).join());
        const rename = { path: 'a.ts', symbol: 'one', to: 'two' };
        for (const call of [['diagnostics', {}], ['rename', rename], ['diagnostics', { path: '../home' }], ['bash', {}]])
          console.log(JSON.stringify(await client.callTool({ name: call[0], arguments: call[1] })));
        await client.close();";
    let mut node = world.program("node");
    node.args(["--input-type=module", "-e", script])
        .arg(tool("node_modules/@modelcontextprotocol/sdk"));
    let said = Run::from(node.arg(binary()).output().unwrap()).exits(0).stdout;
    let expected = [
        "diagnostics,definition,references,rename\n",
        "TS2349",
        "Edited b.ts",
        "nobody is there",
        "no tool bash",
    ];
    assert_has(&said, &expected);
    assert_has(&world.read("b.ts"), &["two()"]);
    assert_eq!(world.tenon(&["sessions"]).stdout, "");
}
