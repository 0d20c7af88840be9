//! The agent's tools for symbols.

use crate::harness::*;
use crate::verdict::shop;

fn symbol(tool: &str, path: &str, name: &str) -> Step {
    call(tool, json!({ "path": path, "name": name }))
}

#[test]
fn a_definition_has_its_signature_and_source_and_references_have_their_lines() {
    for version in ENGINES {
        let steps = [
            symbol("definition", "src/checkout.ts", "total"),
            symbol("references", "src/cart.ts", "total"),
            symbol("references", "src/cart.ts", "nope"),
        ];
        let told = shop().with_typescript(version).turn(&[], steps);
        assert_has(
            &told[0],
            &["total(prices: number[]): number", "src/cart.ts", "return prices.length;"],
        );
        assert_has(&told[1], &["src/cart.ts", "src/checkout.ts", "total([1])"]);
        assert_has(&told[2], &["nope"]);
    }
}

#[test]
fn a_rename_and_a_move_each_take_one_step() {
    for version in ENGINES {
        let world = shop().with_typescript(version);
        world.write("src/index.ts", "export { total } from \"./cart\";\r\n");
        let rename =
            call("rename", json!({ "path": "src/checkout.ts", "name": "total", "to": "sum" }));
        let told = world.turn(
            &[],
            [rename, call("rename", json!({ "path": "src/cart.ts", "to": "src/lib/basket.ts" }))],
        );
        told.iter().for_each(|it| assert_has(it, &["TypeScript: no new errors."]));
        assert_has(&world.read("src/lib/basket.ts"), &["function sum("]);
        assert_eq!(world.read("src/index.ts"), "export { sum } from \"./lib/basket\";\r\n");
        assert_has(&world.read("src/checkout.ts"), &["{ sum } from \"./lib/basket\"", "sum([1])"]);
        assert!(!world.has("src/cart.ts"));
    }
}

#[test]
fn an_outline_works_on_a_broken_file() {
    let world = World::new(&[(
        "a.ts",
        "export class Cart {\n  add(item: string) {\n    const = ;\n  }\n}\nexport function last() {}\n",
    )]);
    let outline = world.call("read_file", json!({ "path": "a.ts", "outline": true }));
    assert_has(&outline, &["class Cart", "add(item: string)", "function last()"]);
    assert_lacks(&outline, "const =");
}
