#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sulearn_fuzz::cells(bytes));
