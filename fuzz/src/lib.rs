//! What each fuzz target does with its bytes. A finding is a panic, a failed assertion or a hang.
//!
//! `tests/library/fuzz.rs` includes this file too, to replay `seeds/` in the ordinary tests.

#[path = "../../crates/sulearn-cli/src/adapter.rs"]
mod adapter;
mod files;
mod training;

pub use files::{cells, libsvm, model, pairs, table, workbook};
pub use training::{fit, likelihood, sums};

/// Each line gets one well-formed reply, and no number in it is NaN or infinite.
pub fn adapter(input: &[u8]) {
    use serde_json::Value;

    let mut output = Vec::new();
    adapter::serve(None, input, &mut output).unwrap();
    let replies = String::from_utf8(output).unwrap();
    let requests = input.split_inclusive(|&byte| byte == b'\n');
    assert_eq!(replies.lines().count(), requests.count());
    for line in replies.lines() {
        let reply: Value = serde_json::from_str(line).unwrap();
        let Some(answer) = reply["ok"].as_object() else {
            assert!(reply["error"]["code"].is_string(), "{line}");
            continue;
        };
        // serde_json writes those as null.
        for (name, value) in answer {
            let nulls = value
                .as_array()
                .is_some_and(|items| items.contains(&Value::Null));
            assert!(
                !nulls && (!value.is_null() || name == "probabilities"),
                "{line}"
            );
        }
    }
}
