//! What SARIF, and GitHub as its reader, ask of `fxi check --format sarif`.

use crate::scratch::Scratch;
use crate::support::{BROKEN, fxi, fxi_with_input, read};

#[test]
fn a_brace_in_a_message_is_doubled() {
    let graph = read(BROKEN).replace("code: ", "code: f'{0}' + ");
    let sarif = fxi_with_input(&["check", "-", "--format", "sarif"], graph).json();
    let message = sarif["runs"][0]["results"][0]["message"]["text"]
        .as_str()
        .unwrap();
    assert!(message.contains("f'{{0}}'"), "{message}");
    assert_eq!(sarif["runs"][0].get("invocations"), None);
}

#[test]
fn a_run_has_no_more_results_than_github_takes_and_keeps_its_errors() {
    let scratch = Scratch::empty();
    let calls: String = (0..1001)
        .map(|n| format!("    y{n} = torch.ops.mylib.op{n}.default(x)\n"))
        .collect();
    for number in 0..26 {
        scratch.write(
            &format!("a{number}.py"),
            format!("def forward(self, x: \"f32[2]\"):\n{calls}    return (x,)\n"),
        );
    }
    scratch.write("last.py", read(BROKEN));
    let run = fxi(&["check", scratch.root(), "--format", "sarif"]);
    let sarif = run.json()["runs"][0].take();
    assert_eq!(
        (run.status, sarif["results"].as_array().unwrap().len()),
        (1, 25_000)
    );
    assert_eq!(sarif["results"][24_999]["ruleId"], "shape-mismatch");
    let note = sarif["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
        .as_str()
        .unwrap();
    assert!(
        note.contains("leaves out 1,027 findings") && run.stderr.contains(note),
        "{note}"
    );
}
