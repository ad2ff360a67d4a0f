//! A corpus in a temporary folder, for tests that change one.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Run, files_below, fxi, fxi_with_input, read};

/// Its one region is `add`, `relu`.
pub const SMALL: &str = r#"class GraphModule(torch.nn.Module):
    def forward(self, n: "Sym(s0)", x: "f32[4, 6][1, 4]cuda:0", rows: "i64[s0, 2][2, 1]cpu"):
        scale: "f32[][]cpu" = self.scale
        add: "f32[4, 6][1, 4]cuda:0" = torch.ops.aten.add.Tensor(x, scale);  x = scale = None
        relu: "f32[4, 6][1, 4]cuda:0" = torch.ops.aten.relu.default(add);  add = None
        return (relu,)
"#;
/// [`SMALL`] with no annotation, so that only a sidecar gives its inputs their types.
pub const BARE: &str = r#"class GraphModule(torch.nn.Module):
    def forward(self, n, x, rows):
        scale = self.scale
        add = torch.ops.aten.add.Tensor(x, scale);  x = scale = None
        relu = torch.ops.aten.relu.default(add);  add = None
        return (relu,)
"#;
pub const GRAPH: &str = "models/s/infer/m/full_graph_000.py";
pub const SIDECAR: &str = "models/s/infer/m/full_graph_000.meta.json";
pub const MANIFEST: &str = "models/s/infer/m/manifest.json";

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn empty() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    /// A corpus whose one model, `s/infer/m`, has the graph [`SMALL`].
    pub fn small() -> Scratch {
        let scratch = Scratch::empty();
        assert_eq!(scratch.ingest(SMALL, "s/infer/m").status, 0);
        scratch
    }

    pub fn root(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn ingest(&self, graph: &str, model: &str) -> Run {
        fxi_with_input(
            &["ingest", "-", "--into", self.root(), "--model", model],
            graph,
        )
    }

    pub fn sweep(&self, flags: &[&str]) -> Run {
        fxi(&[&["sweep", self.root()], flags].concat())
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), contents).unwrap();
    }

    pub fn json(&self, file: &str) -> Value {
        serde_json::from_str(&read(self.path(file))).unwrap()
    }

    pub fn edit(&self, file: &str, change: impl FnOnce(&mut Value)) {
        let mut document = self.json(file);
        change(&mut document);
        self.write(file, document.to_string());
    }

    /// A file of the first stored pattern.
    pub fn pattern(&self, file: &str) -> String {
        let folder = fs::read_dir(self.path("canonical"))
            .unwrap()
            .map(|entry| entry.unwrap().file_name())
            .min()
            .unwrap();
        format!("canonical/{}/{file}", folder.display())
    }

    pub fn contents(&self) -> BTreeMap<PathBuf, String> {
        contents(self.0.path())
    }
}

pub fn contents(root: &Path) -> BTreeMap<PathBuf, String> {
    files_below(root)
        .iter()
        .map(|path| (path.strip_prefix(root).unwrap().into(), read(path)))
        .collect()
}
