//! The projects that trials edit.

use std::path::{Path, PathBuf};

use tenon_harness::{World, json, tool};

const TLDRAW: [&str; 7] =
    ["editor", "state", "state-react", "store", "tlschema", "utils", "validate"];

/// `tangle` is a small project of Tenon's own in which types travel in every way without a name.
pub fn open(name: &str, version: &str) -> World {
    let mut options = json!({
        "strict": true, "noEmit": true, "skipLibCheck": true, "target": "es2022", "module": "esnext",
        "moduleResolution": "bundler", "lib": ["esnext", "dom", "dom.iterable"], "types": [],
    });
    let world = World::new(&[]).with_typescript(version);
    let package = |name: &str| tool(&format!("projects/node_modules/{name}/src"));
    match name {
        "tangle" => {
            world.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tangle/src"), "src");
            (options["lib"], options["jsx"]) = (json!(["es2022"]), json!("preserve"));
            (options["noUnusedLocals"], options["skipLibCheck"]) = (json!(true), json!(false));
        }
        "rxjs" => world.copy(&tool("node_modules/rxjs/src"), "src"),
        "effect" => {
            world.copy(&package("effect"), "src");
            (options["exactOptionalPropertyTypes"], options["types"]) =
                (json!(true), json!(["node"]));
        }
        "tldraw" => {
            world.copy(&package("tldraw"), "src/tldraw");
            for part in TLDRAW {
                world.copy(&package(&format!("@tldraw/{part}")), &format!("src/{part}"));
                options["paths"][format!("@tldraw/{part}")] =
                    json!([format!("./src/{part}/index.ts")]);
            }
            (options["jsx"], options["experimentalDecorators"]) = (json!("react-jsx"), json!(true));
            options["types"] = json!(["node"]);
        }
        _ => panic!("there is no project {name}"),
    }
    if matches!(name, "effect" | "tldraw") {
        world.link("../node_modules", &tool("projects/node_modules"));
    }
    world.write(
        "tsconfig.json",
        json!({ "compilerOptions": options, "include": ["src"] }).to_string(),
    );
    world
}

/// The project's TypeScript files, sorted.
pub fn sources(world: &World) -> Vec<PathBuf> {
    let files = ignore::Walk::new(world.root.join("src")).flatten().map(|it| it.into_path());
    let mut files: Vec<_> =
        files.filter(|it| it.extension().is_some_and(|it| it == "ts" || it == "tsx")).collect();
    files.sort();
    files
}
