//! Fixes, the language server, and the commands that show and compare graphs.

mod client;
mod diff;
mod fix;
mod lsp;
mod view;

use crate::support::{fxi, read};

/// A graph with these parameters and lines. `aten.` stands for `torch.ops.aten.`
fn forward(parameters: &str, lines: &[&str]) -> String {
    let body: String =
        lines.iter().map(|line| format!("        {}\n", line.replace("= aten.", "= torch.ops.aten."))).collect();
    format!("class GraphModule(torch.nn.Module):\n    def forward(self, {parameters}):\n{body}")
}

#[test]
fn the_manual_page_has_a_section_with_the_flags_of_each_command() {
    let (page, help) = (fxi(&["man"]).stdout, fxi(&["--help"]).stdout);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(commands.contains(&"diff"));
    for command in commands {
        assert!(page.contains(&format!(".SH \"FXI {}\"", command.to_uppercase())), "{command}");
    }
    let check = page.split(".SH ").find(|section| section.starts_with("\"FXI CHECK\"")).unwrap();
    assert!(check.contains(r"\-\-fix") && !check.contains(r"\-\-fold"), "{check}");
}

#[test]
fn the_docs_show_the_editors_set_up_as_it_is_shipped() {
    for file in ["editors/neovim/fxi.lua", "editors/helix/languages.toml"] {
        assert!(read("docs/editors.md").contains(&read(file)), "{file}");
    }
}
