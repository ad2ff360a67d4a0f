//! Holds the code to the table of layers in docs/architecture.md.

use crate::support::{files_below, read};

/// The modules of each row, lowest first.
fn layers() -> Vec<Vec<String>> {
    let page = read("docs/architecture.md");
    let cells = page.lines().filter(|line| line.starts_with("| `")).filter_map(|row| row.split('|').nth(1));
    cells.map(|cell| cell.split('`').skip(1).step_by(2).map(String::from).collect()).collect()
}

#[test]
fn each_module_uses_only_the_layers_below_it() {
    let layers = layers();
    let level = |module: &str| layers.iter().position(|layer| layer.iter().any(|own| own == module));
    let mut uses = 0;
    for path in files_below("src".as_ref()).into_iter().filter(|path| path.extension().is_some_and(|end| end == "rs")) {
        let module = path.iter().nth(1).unwrap().to_str().unwrap().trim_end_matches(".rs");
        if matches!(module, "lib" | "main") {
            continue;
        }
        let own = level(module).unwrap_or_else(|| panic!("`{module}` is not in the table"));
        for line in read(&path).lines().filter(|line| !line.trim_start().starts_with("//")) {
            for rest in line.split("crate::").skip(1) {
                let used = rest.split(|c: char| !c.is_ascii_lowercase()).next().unwrap();
                assert!(used == module || level(used).is_none_or(|theirs| theirs < own), "{}: {line}", path.display());
                uses += usize::from(level(used).is_some());
            }
            assert!(module == "eval" || !line.contains("candle_core"), "{}: {line}", path.display());
        }
    }
    assert!(uses > 500);
}
