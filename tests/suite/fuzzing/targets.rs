//! Each kind of file that fxi reads, with the commands that read it. The tests and `tools/fuzz` share this table.

use std::fs;
use std::path::{Path, PathBuf};

/// Parts one input into the files of its target.
const SEPARATOR: u8 = 0x1E;

pub struct Target {
    pub name: &'static str,
    /// A folder of valid files, in a copy of which the commands run.
    folder: &'static str,
    /// The files in it that an input replaces.
    fuzzed: &'static [&'static str],
    /// More seeds: the files of a folder that have this extension.
    samples: &'static [(&'static str, &'static str)],
    commands: &'static [&'static str],
}

pub const TARGETS: [Target; 10] = [
    Target {
        name: "graph",
        folder: "corpus/distributed/hang",
        fuzzed: &["rank0.py"],
        samples: &[("corpus/dialects", "py"), ("corpus/broken", "py")],
        commands: &[
            "check rank0.py --advice",
            "check rank0.py --diff",
            "check rank0.py --format sarif",
            "infer rank0.py --aten",
            "partition rank0.py",
            "extract rank0.py",
            "cost rank0.py",
            "calls rank0.py",
            "view rank0.py --out page.html",
            "diff rank0.py rank1.py",
            "ranks rank0.py rank1.py",
            "normalize rank0.py",
            "spec mine rank0.py",
        ],
    },
    Target {
        name: "log",
        folder: "corpus/broken",
        fuzzed: &["missing_transpose.py"],
        samples: &[("corpus/dialects", "log"), ("corpus/dialects", "txt")],
        commands: &[
            "check missing_transpose.py",
            "check missing_transpose.py --diff",
            "infer missing_transpose.py",
            "list missing_transpose.py",
            "split missing_transpose.py --out graphs --force",
        ],
    },
    Target {
        name: "wrapped",
        folder: "tests/fixtures/fuzz/wrapped",
        fuzzed: &["labelled.log"],
        samples: &[("tests/fixtures/fuzz/wrapped", "log")],
        commands: &[
            "check labelled.log",
            "list labelled.log",
            "split labelled.log --out graphs --force",
        ],
    },
    Target {
        name: "archive",
        folder: "corpus/archives",
        fuzzed: &["gated.pt2"],
        samples: &[("tests/fixtures/archives", "pt2")],
        commands: &[
            "check gated.pt2",
            "list .",
            "split gated.pt2 --out graphs --force",
            #[cfg(feature = "eval")]
            "run gated.pt2 --memory-limit 64MiB --jobs 1",
        ],
    },
    Target {
        name: "corpus",
        folder: "tests/fixtures/fuzz/corpus",
        fuzzed: &[
            "models/s/infer/m/full_graph_000.meta.json",
            "models/s/infer/m/manifest.json",
            "canonical/pointwise_0abd7553ccb7/shapes.json",
            "canonical/pointwise_0abd7553ccb7/meta.json",
        ],
        samples: &[],
        commands: &[
            "sweep . --jobs 1",
            "stats . --jobs 1",
            "check models/s/infer/m/full_graph_000.py",
            "extract models/s/infer/m/full_graph_000.py",
            "cost canonical/pointwise_0abd7553ccb7/repro.py",
        ],
    },
    Target {
        name: "config",
        folder: "tests/fixtures/fuzz/config",
        fuzzed: &["fxi.toml"],
        samples: &[],
        commands: &["check graph.py", "infer graph.py"],
    },
    Target {
        name: "builders",
        folder: "tests/fixtures/fuzz/builders",
        fuzzed: &["cases.toml"],
        samples: &[],
        commands: &[
            "spec build mm gather native_layer_norm_backward linalg_eig --cases cases.toml",
        ],
    },
    Target {
        name: "rules",
        folder: "tests/fixtures/fuzz/rules",
        fuzzed: &["rules.py"],
        samples: &[("examples/rules", "py")],
        commands: &[
            "find graph.py --pattern rules.py",
            #[cfg(feature = "eval")]
            "rewrite graph.py --rules rules.py",
        ],
    },
    Target {
        name: "plan",
        folder: "corpus/distributed/moe",
        fuzzed: &["hotspot.yaml"],
        samples: &[("corpus/distributed/moe", "yaml")],
        commands: &["dry-run hotspot.yaml --jobs 1"],
    },
    Target {
        name: "profile",
        folder: "tests/fixtures/spec",
        fuzzed: &[
            "markers/7_marker_api_trace.csv",
            "markers/7_counter_collection.csv",
            "results.jsonl",
            "manifest.json",
            "trace.json",
        ],
        samples: &[],
        commands: &[
            "spec compare . --truth trace.json",
            "spec compare . --truth trace.json --markers markers",
        ],
    },
];

impl Target {
    /// Valid inputs, read from the checkout at `root`.
    pub fn seeds(&self, root: &Path) -> Vec<Vec<u8>> {
        let own: Vec<_> = self
            .fuzzed
            .iter()
            .map(|file| fs::read(root.join(self.folder).join(file)).unwrap())
            .collect();
        let samples = self.samples.iter().flat_map(|&(folder, extension)| {
            entries(&root.join(folder))
                .into_iter()
                .filter(move |path| path.extension().is_some_and(|e| e == extension))
        });
        [own.join(&SEPARATOR)]
            .into_iter()
            .chain(samples.map(|path| fs::read(path).unwrap()))
            .collect()
    }

    pub fn prepare(&self, root: &Path, scratch: &Path) {
        copy(&root.join(self.folder), scratch);
    }

    /// Puts `input` in place.
    pub fn write(&self, scratch: &Path, input: &[u8]) {
        let mut parts = input.splitn(self.fuzzed.len(), |&byte| byte == SEPARATOR);
        self.fuzzed.iter().for_each(|file| {
            fs::write(scratch.join(file), parts.next().unwrap_or_default()).unwrap()
        });
    }

    /// The arguments of each command. They are to be run in the scratch folder.
    pub fn commands(&self) -> impl ExactSizeIterator<Item = Vec<&'static str>> {
        self.commands
            .iter()
            .map(|command| command.split(' ').collect())
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for path in entries(from) {
        let copied = to.join(path.file_name().unwrap());
        if path.is_dir() {
            copy(&path, &copied)
        } else {
            fs::write(copied, fs::read(path).unwrap()).unwrap()
        }
    }
}
