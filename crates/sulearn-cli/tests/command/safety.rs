//! Nothing is lost when a run goes wrong.

use crate::support::{FIT, Folder, Run};

#[test]
fn an_output_never_overwrites_an_input() {
    let folder = Folder::new();
    folder.succeed(&format!("{FIT} -o m.json"));
    folder.write("test.csv", &folder.read("anes96.csv"));
    let contents =
        || ["people.csv", "pairs.csv", "m.json", "test.csv"].map(|name| folder.read(name));
    let before = contents();
    for command in [
        &format!("{FIT} -o ./people.csv"),
        &format!("{FIT} -o new.json --report pairs.csv"),
        "predict m.json people.csv -o people.csv",
        "predict m.json people.csv -o m.json",
        "simulate test.csv --pairs 9 -o .",
    ] {
        folder.refuse(command, "output-is-input");
    }
    folder.refuse(
        &format!("{FIT} -o m.json --report ./m.json"),
        "invalid-output",
    );
    assert_eq!(contents(), before);
    assert!(!folder.path("data.csv").exists());
}

#[test]
fn a_fault_in_the_last_row_leaves_no_half_written_result() {
    let folder = Folder::new();
    folder.succeed(&format!("{FIT} -o m.json"));
    let people = folder.read("people.csv");
    folder.write(
        "long.csv",
        &(people.clone() + &people.split_once('\n').unwrap().1.repeat(10) + "cut,off\n"),
    );
    folder.write("classes.csv", "earlier");
    folder.refuse("predict m.json long.csv", "ragged-row");
    folder.refuse("predict m.json long.csv -o classes.csv", "ragged-row");
    assert_eq!(folder.read("classes.csv"), "earlier");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    for command in [
        &format!("{FIT} -o m.json"),
        "predict m.json people.csv",
        "completions bash",
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let run: Run = folder
            .command(command)
            .stdout(writer)
            .output()
            .unwrap()
            .into();
        assert_eq!((run.status, &run.stderr[..]), (0, ""), "{command}");
    }
}

#[test]
fn a_name_that_ends_as_a_folders_is_refused() {
    let folder = Folder::new();
    folder.refuse(&format!("{FIT} -o new/"), "invalid-output");
    assert!(!folder.path("new").exists());
}

#[cfg(unix)]
#[test]
fn a_write_that_is_cut_off_leaves_nothing_behind() {
    let folder = Folder::new();
    folder.succeed(&format!("{FIT} -o m.json"));
    let files = || std::fs::read_dir(folder.path("")).unwrap().count();
    let before = files();
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-c",
        "ulimit -f 1; exec \"$0\" predict m.json people.csv -o classes.csv",
    ]);
    shell
        .arg(env!("CARGO_BIN_EXE_sulearn"))
        .current_dir(folder.path(""));
    let run: Run = shell.output().unwrap().into();
    assert!(run.status == 1 && run.stderr.starts_with("error[write-failed]"));
    assert_eq!(files(), before);
}
