//! Which graphs belong to which rank and stage, and which are missing.

use super::{SUM, compare, compare_texts, found, rank_text};
use crate::analysis::{assert_fails, run_with};
use crate::scratch::Scratch;
use crate::support::{Run, fxi};

#[test]
fn files_that_a_shell_has_sorted_are_taken_in_the_order_of_their_numbers() {
    let texts: Vec<(String, String)> = (0..11)
        .map(|rank| {
            (
                format!("r{rank}.py"),
                rank_text(&[SUM, SUM][..if rank == 10 { 1 } else { 2 }]),
            )
        })
        .collect();
    let mut files: Vec<(&str, &str)> = texts
        .iter()
        .map(|(name, text)| (&**name, &**text))
        .collect();
    files.sort();
    let names: Vec<&str> = files.iter().map(|file| file.0).collect();
    assert_fails(
        &run_with(&files, &format!("ranks {}", names.join(" "))),
        1,
        "rank 10 lacks collective 2",
    );
}

#[test]
fn ranks_cannot_be_compared_without_all_of_their_graphs() {
    assert_fails(&compare(&[&[SUM]], ""), 2, "nothing to compare");
    assert_fails(
        &compare_texts(&[rank_text(&[SUM]), "nothing".into()], ""),
        2,
        "Could not compare",
    );
    let cut_off = rank_text(&[SUM]).replace("        return (x,)\n", "");
    assert!(
        !compare_texts(&[rank_text(&[SUM, SUM]), cut_off], "")
            .stdout
            .contains("collective-mismatch")
    );
}

#[test]
fn the_ranks_of_one_log_are_compared_stage_by_stage() {
    let log = crate::support::read("corpus/dialects/log_two_ranks.log");
    let run = |text: &str| run_with(&[("run.log", text)], "ranks run.log --format short");
    assert_fails(
        &run(&log),
        0,
        "Compared 2 ranks at 3 stages, 6 collectives: 0 errors",
    );

    let is_changed = |line: &str| {
        line.starts_with("[rank1]") && line.contains("'avg'") && !line.contains("__graph_code")
    };
    let changed: String = log
        .split_inclusive('\n')
        .map(|line| {
            if is_changed(line) {
                line.replace("'avg'", "'max'")
            } else {
                line.into()
            }
        })
        .collect();
    let first = changed
        .lines()
        .position(|line| line.contains("'max'"))
        .unwrap()
        + 1;
    let found = run(&changed);
    assert_fails(&found, 1, &format!("run.log:{first}:"));
    assert_eq!(found.stdout.lines().count(), 1);

    // Only rank 1 has compiled its frame a second time.
    let again: String = log
        .split_inclusive('\n')
        .filter(|line| line.starts_with("[rank1]"))
        .map(|line| line.replace("[0/0]", "[0/1]"))
        .collect();
    assert_eq!(run(&(log.clone() + &again)).status, 0);
    assert_fails(
        &run(&log.replace("[rank1]", "[rank2]")),
        2,
        "no graph of rank 1",
    );
}

fn compare_folder(files: &[(&str, &str)]) -> Run {
    let scratch = Scratch::empty();
    files
        .iter()
        .for_each(|(name, text)| scratch.write(name, text));
    fxi(&["ranks", scratch.root()])
}

#[test]
fn a_rank_without_a_graph_is_missed() {
    let (sum, crash) = (&*rank_text(&[SUM]), "CUDA out of memory");
    assert_fails(
        &compare_folder(&[("rank0.py", sum), ("rank1.py", sum), ("rank3.py", sum)]),
        2,
        "no graph of rank 2",
    );
    assert_fails(
        &compare_folder(&[("rank0.py", sum), ("rank1.py", sum), ("rank2.txt", crash)]),
        2,
        "no graph of rank 2",
    );
    assert_fails(
        &compare_folder(&[("w0.py", sum), ("w2.py", sum)]),
        2,
        "no graph of rank 1",
    );
    let gather = ["all_gather_into_tensor.default(x, 4, '0')"];
    assert_eq!(found(&[&gather, &gather], ""), ["0:3 missing-rank"]);
    let files = [("a", sum), ("b", sum), ("p.yaml", "world_size: 3")];
    assert_fails(
        &run_with(&files, "ranks a b --plan p.yaml"),
        2,
        "no graph of rank 2",
    );
}

#[test]
fn the_files_of_one_rank_are_not_ranks_of_their_own() {
    let (sum, gather) = (
        &*rank_text(&[SUM]),
        &*rank_text(&["all_gather_into_tensor.default(x, 2, '0')"]),
    );
    for names in [
        ["fw.r0.py", "fw.r1.py", "bw.r0.py", "bw.r1.py"],
        ["fw_0.py", "fw_1.py", "bw_0.py", "bw_1.py"],
    ] {
        let files = |last| {
            names
                .into_iter()
                .zip([sum, sum, gather, last])
                .collect::<Vec<_>>()
        };
        assert_fails(
            &compare_folder(&files(gather)),
            0,
            "Compared 2 ranks at 2 stages, 4 collectives: 0 errors",
        );
        assert_fails(&compare_folder(&files(sum)), 1, "differs in its kind");
        assert_fails(
            &compare_folder(&files(gather)[..3]),
            1,
            "rank 1 has no graph like this one",
        );
    }
    assert_fails(
        &compare_folder(&[("fw_rank0.py", sum), ("bw_rank0.py", sum)]),
        2,
        "nothing to compare in 1 rank",
    );
}

#[test]
fn a_rank_that_alone_recompiles_to_other_collectives_is_a_warning() {
    let printed = |rank: usize, id: &str, calls: &[&str]| {
        let prefix = format!(
            "[rank{rank}]:V1225 04:50:32.868000 1086{rank} torch/x.py:1] [{id}] [__aot_graphs]"
        );
        let text = format!(
            "TRACED GRAPH\n ===== Forward graph 0 =====\n{}",
            rank_text(calls)
        );
        text.lines()
            .map(|line| format!("{prefix} {line}\n"))
            .collect::<String>()
    };
    let run = |again: &[&str]| {
        let log = [
            printed(0, "0/0", &[SUM]),
            printed(1, "0/0", &[SUM]),
            printed(1, "0/1", again),
        ]
        .concat();
        run_with(&[("run.log", &log)], "ranks run.log")
    };
    assert_fails(&run(&[SUM]), 0, "0 errors, 0 warnings");
    assert_fails(
        &run(&[SUM, SUM]),
        0,
        "rank 1 recompiles to a graph with other collectives",
    );
    assert_fails(
        &run(&[]),
        0,
        "rank 1 recompiles to a graph with other collectives",
    );
}
