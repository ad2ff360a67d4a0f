//! The `.pt2` archives of `torch.export.save`. `tools/capture_archives.py` wrote the samples.

use std::io::{Cursor, Read, Write};

use serde_json::{Value as Json, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::support::{Run, fxi, fxi_with_input};

const GATED: &str = "corpus/archives/gated.pt2";
const GATED_2_8: &str = "tests/fixtures/archives/gated_2_8.pt2";
const ODD: &str = "tests/fixtures/archives/odd.pt2";
const MODEL: &str = "gated/models/model.json";

type Entries = indexmap::IndexMap<String, Vec<u8>>;

/// The sample, after a change to its entries.
fn edited(edit: impl FnOnce(&mut Entries)) -> Vec<u8> {
    let mut zip = ZipArchive::new(std::fs::File::open(GATED).unwrap()).unwrap();
    let mut entries = Entries::from_iter((0..zip.len()).map(|index| {
        let (mut entry, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (entry.name().unwrap().into_owned(), bytes)
    }));
    edit(&mut entries);
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(&bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn with_field(entry: &str, pointer: &str, value: Json) -> Vec<u8> {
    edited(|entries| {
        let mut document: Json = serde_json::from_slice(&entries[entry]).unwrap();
        *document.pointer_mut(pointer).unwrap() = value;
        entries[entry] = document.to_string().into();
    })
}

#[track_caller]
fn assert_told(run: &Run, status: i32, words: &str) {
    let told = format!("{}{}", run.stdout, run.stderr);
    assert!(
        run.status == status && told.contains(words),
        "{}: {told}",
        run.status
    );
}

#[test]
fn archives_of_each_schema_check_clean_with_every_node_verified() {
    for path in [GATED, GATED_2_8, ODD, "tests/fixtures/archives/seed.pt2"] {
        let checked = fxi::check(&fxi::Source::read(path).unwrap());
        let counts = checked.counts();
        assert_eq!(
            (checked.diagnostics(), counts.graphs, counts.unverified()),
            (&[][..], 1, 0),
            "{path}"
        );
    }
}

#[test]
fn an_archive_holds_the_graph_that_pytorch_prints() {
    for pair in [[ODD, "tests/fixtures/archives/odd.txt"], [GATED, GATED_2_8]] {
        assert_told(
            &fxi(&["diff", pair[0], pair[1]]),
            0,
            "The graphs are the same.",
        );
    }
    let text = fxi(&["normalize", GATED]).stdout;
    for part in [
        "p_mix: PARAMETER target='mix'",
        "c_table: CONSTANT_TENSOR",
        ": VR[0, 8]}",
        "class true_graph_0(",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[test]
fn an_archive_is_found_in_a_folder_and_read_from_a_pipe() {
    let listed = fxi(&["list", "corpus/archives", "--format", "json"]).json();
    assert_eq!(listed["files"][0]["path"], GATED);
    assert_told(
        &fxi_with_input(&["check", "-"], std::fs::read(GATED).unwrap()),
        0,
        "29 nodes: 0 errors",
    );
}

#[test]
fn each_program_of_a_package_is_a_graph() {
    let two = edited(|entries| {
        for (name, bytes) in entries.clone() {
            entries.insert(
                name.replace("/model.", "/other.")
                    .replace("/model_", "/other_"),
                bytes,
            );
        }
    });
    let report = fxi_with_input(&["check", "-", "--format", "json"], two).json();
    assert_eq!(report["files"][0]["graphs"], 2);
}

#[test]
fn a_fault_in_the_program_is_reported() {
    let wrong = with_field(
        MODEL,
        "/graph_module/graph/tensor_values/p_mix/sizes/0",
        json!({"as_int": 3}),
    );
    assert_told(
        &fxi_with_input(&["check", "-"], wrong),
        1,
        "cannot multiply",
    );
}

#[test]
fn another_schema_is_named() {
    let check = |version| {
        fxi_with_input(
            &["check", "-"],
            with_field(MODEL, "/schema_version", version),
        )
    };
    assert_told(
        &check(json!({"major": 8, "minor": 99})),
        0,
        "unfamiliar-schema",
    );
    assert_told(
        &check(json!({"major": 9, "minor": 0})),
        2,
        "the schema 9.0, and fxi reads 8.8 to 8.20",
    );
}

#[test]
fn a_damaged_or_foreign_archive_is_refused_with_its_cause() {
    let whole = std::fs::read(GATED).unwrap();
    let mut flipped = whole.clone();
    flipped[memchr::memmem::find(&whole, b"aten.relu").unwrap()] = b'b';
    let only = |name: &str| edited(|entries| *entries = Entries::from([(name.into(), vec![0])]));
    let node = "/graph_module/graph/nodes/0";
    let weights = "gated/data/weights/model_weights_config.json";
    for (bytes, words) in [
        (whole[..whole.len() / 2].to_vec(), "cut off or damaged"),
        (flipped, "its checksum is wrong"),
        (
            edited(|entries| entries[MODEL].truncate(99)),
            "`models/model.json` is damaged",
        ),
        (
            edited(|entries| _ = entries.shift_remove("gated/data/weights/weight_0")),
            "weight_0` is damaged (it is missing)",
        ),
        (
            with_field(
                weights,
                "/config/mix/tensor_meta/storage_offset/as_int",
                json!(1),
            ),
            "does not hold `mix`",
        ),
        (
            with_field(MODEL, &format!("{node}/name"), json!("a = 1\nb")),
            "is no name",
        ),
        (
            only("serialized_exported_program.json"),
            "PyTorch 2.7 and earlier",
        ),
        (only("m/data/aotinductor/model/a.so"), "AOTInductor"),
        (only("m/data.pkl"), "`torch.save`"),
    ] {
        assert_told(&fxi_with_input(&["check", "-"], bytes), 2, words);
    }
}

#[test]
fn an_entry_that_unpacks_past_a_limit_is_refused_unread() {
    for (claimed, words) in [
        (u32::MAX - 1, "the limit of 256 MiB"),
        (100 << 20, "400 times its size"),
    ] {
        let mut bytes = edited(|_| {});
        // The directory's record has the unpacked size 22 bytes before the name.
        let size = memchr::memmem::rfind(&bytes, MODEL.as_bytes()).unwrap() - 22;
        bytes[size..size + 4].copy_from_slice(&claimed.to_le_bytes());
        assert_told(&fxi_with_input(&["check", "-"], bytes), 2, words);
    }
}

#[cfg(feature = "eval")]
mod running {
    use fxi::eval::{Generator, NamedData, Runner};

    use super::*;

    const IDS: &str = "corpus/archives/ids.safetensors";

    #[track_caller]
    fn assert_pytorchs(results: &NamedData) {
        let expected =
            NamedData::load("tests/fixtures/archives/gated_results.safetensors").unwrap();
        let [ours, theirs] = [results, &expected]
            .map(|all| all.get("output_0").unwrap().as_tensor().unwrap().to_f64());
        assert_eq!(ours.len(), theirs.len());
        assert!(
            ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < 1e-5),
            "{ours:?}"
        );
    }

    fn run_and_load(arguments: &[&str]) -> NamedData {
        let scratch = tempfile::tempdir().unwrap();
        let saved = scratch.path().join("out.safetensors");
        let run = fxi(&[&["run", "--save", saved.to_str().unwrap()], arguments].concat());
        assert_told(&run, 0, "Saved");
        NamedData::load(saved).unwrap()
    }

    #[test]
    fn a_run_on_the_saved_weights_gives_pytorchs_results() {
        assert_pytorchs(&run_and_load(&[GATED, "--inputs", IDS]));
        let graph = &fxi::parse(&fxi::Source::read(GATED).unwrap()).graphs[0];
        let generator = Generator::new().given(NamedData::load(IDS).unwrap());
        let inputs = generator
            .with_weights(graph)
            .unwrap()
            .inputs(graph)
            .unwrap();
        let outcome = Runner::new().run(graph, &inputs).unwrap();
        assert_pytorchs(&NamedData::from_iter([(
            "output_0",
            outcome.outputs()[0].clone(),
        )]));
    }

    #[test]
    fn symbols_take_the_sizes_that_were_traced() {
        assert_told(&fxi(&["inputs", GATED]), 0, "i64[2, 3]");
        assert_told(&fxi(&["inputs", ODD]), 0, "f32[6, 4]");
    }

    #[test]
    fn pickled_weights_are_named_and_a_state_dict_stands_in() {
        assert_told(
            &fxi(&["run", GATED_2_8]),
            0,
            "only pickle can read `data/weights/model.pt`",
        );
        assert_told(
            &fxi(&["run", GATED_2_8, "--inputs", IDS]),
            2,
            "no value is given for `p_mix`",
        );
        let state = "tests/fixtures/archives/gated_state.safetensors";
        assert_pytorchs(&run_and_load(&[
            GATED_2_8, "--inputs", IDS, "--inputs", state,
        ]));
        let graph = &fxi::parse(&fxi::Source::read(GATED_2_8).unwrap()).graphs[0];
        assert!(Generator::new().with_weights(graph).is_err());
    }

    #[test]
    fn two_archives_are_compared_on_their_own_weights() {
        let other = edited(|entries| entries["gated/data/weights/weight_0"].rotate_left(4));
        assert_told(&fxi(&["equiv", GATED, GATED]), 0, "Proved");
        assert_told(&fxi_with_input(&["equiv", GATED, "-"], other), 1, "Differs");
        assert_told(
            &fxi(&["equiv", GATED, GATED_2_8]),
            2,
            "only pickle can read",
        );
    }

    #[test]
    fn weights_that_are_damaged_or_too_large_stop_a_run() {
        let mut bytes = edited(|entries| entries["gated/data/weights/weight_0"].fill(b'~'));
        let at = memchr::memmem::find(&bytes, &[b'~'; 32]).unwrap();
        bytes[at] = 0;
        assert_told(
            &fxi_with_input(&["run", "-"], bytes),
            2,
            "weight_0` is damaged (its checksum is wrong)",
        );
        assert_told(
            &fxi(&["run", GATED, "--memory-limit", "100B"]),
            2,
            "do not fit the memory limit",
        );
    }

    #[test]
    fn constants_come_from_the_file_beside_a_dump() {
        let scratch = tempfile::tempdir().unwrap();
        let graph = "class GraphModule(torch.nn.Module):\n def forward(self):\n  c: \"f32[1]\" = getattr(self.blocks, \"0\").self.scale\n  return (c,)\n";
        let path = scratch.path().join("two.py");
        std::fs::write(&path, graph.repeat(2)).unwrap();
        let value = |number| fxi::eval::Tensor::from_f64(fxi::DType::F32, &[1], &[number]);
        let constants = NamedData::from_iter([
            ("blocks.0.self.scale", value(7.0)),
            ("2/blocks.0.self.scale", value(9.0)),
        ]);
        constants
            .save(scratch.path().join("two.constants.safetensors"))
            .unwrap();
        for (number, expected) in [(1, 7.0), (2, 9.0)] {
            let results = run_and_load(&[&format!("{}#{number}", path.display())]);
            assert_eq!(
                results
                    .get("output_0")
                    .unwrap()
                    .as_tensor()
                    .unwrap()
                    .to_f64(),
                [expected]
            );
        }
    }
}
