use std::cell::Cell;

use fxi::testing::{Ending, Setting, Variants};
use fxi::{DType, Device, MemoryFormat};

fn numbers() -> Variants<i32> {
    Variants::new([("one", 1), ("two", 2), ("three", 3)])
}

#[test]
fn each_pair_is_a_test_with_its_own_name_and_ending() {
    let variants = numbers()
        .test("odd", |number| {
            if number % 2 == 1 {
                Ok(())
            } else {
                Err("it is even".into())
            }
        })
        .test("panics", |number| panic!("at {number}"))
        .expect_failure("odd", "three")
        .skip("panics", "one", "too slow")
        .expect_failure("panics", "two");
    let endings: Vec<_> = variants
        .cases()
        .iter()
        .map(|case| (case.name(), case.run()))
        .collect();
    let expected = [
        ("odd_one", Ending::Passed),
        ("odd_two", Ending::Failed("it is even".into())),
        ("odd_three", Ending::PassedUnexpectedly),
        ("panics_one", Ending::Skipped("too slow".into())),
        ("panics_two", Ending::FailedAsExpected("at 2".into())),
        ("panics_three", Ending::Failed("at 3".into())),
    ];
    assert_eq!(endings, expected);
}

#[test]
#[should_panic(expected = "1 of 3 cases failed:\nfine_one: ok\nfine_two: FAILED: it passed")]
fn an_unexpected_pass_is_a_failure() {
    numbers()
        .test("fine", |_| Ok(()))
        .expect_failure("fine", "two")
        .assert();
}

#[test]
#[should_panic(expected = "there is no case `fine_four`")]
fn a_misspelt_variant_is_refused() {
    numbers().test("fine", |_| Ok(())).skip("fine", "four", "");
}

#[test]
fn nothing_leaks_from_one_case_to_the_next() {
    thread_local!(static DIRTY: Cell<bool> = const { Cell::new(false) });
    let spoil = |mut setting: Vec<i32>| {
        assert!(!DIRTY.replace(true) && setting.pop() == Some(1));
        Ok(())
    };
    Variants::new([("a", vec![1]), ("b", vec![1])])
        .test("first", spoil)
        .test("second", spoil)
        .assert();
}

#[test]
fn a_setting_spells_the_types_of_its_tensors() {
    let setting = Setting::new()
        .dtype(DType::BF16)
        .device(Device::parse("cuda:0").unwrap());
    let setting = setting.layout(MemoryFormat::ChannelsLast);
    assert_eq!(
        setting.tensor(&[2, 3, 4, 5]),
        "bf16[2, 3, 4, 5][60, 1, 15, 3]cuda:0"
    );
    assert_eq!(
        setting.symbolic(true).tensor(&[3, 3]),
        "bf16[s3, s3][s3, 1]cuda:0"
    );
}
