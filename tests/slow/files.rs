//! What commands do to a user's files: nothing is lost, and what is written reads back.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::support::{Folder, REPORTS, json_answer, listen, mock};

const CASES: &str = "requirements: { rule: { level: must, says: A rule. } }
cases:
  - { id: good, steps: [{ value: 1, matches: 1 }] }
  - { id: bad, covers: rule, steps: [{ value: 1, matches: 2 }] }";
const RUN: &str = "run --reference --cases mine.yaml";
const NEW_ENTRY: &str = "rule  # A rule.";

/// A folder with the reports of a run that passed.
async fn after_a_green_run() -> Folder {
    let folder = Folder::with_cases(CASES);
    folder.cli(&format!("{RUN} good")).await.exits(0);
    folder
}

#[tokio::test]
async fn a_hand_kept_list_loses_only_what_the_run_showed_to_pass() {
    let table = [
        (
            "good",
            "# ours\n\nmine/bad  # since May\nrule\nmine/*\n",
            "# ours\n\nmine/bad  # since May\nrule\nmine/*\n",
        ),
        ("good", "# ours\nmine/good\nrule\n", "# ours\nrule\n"),
        (
            "good",
            "\u{feff}# ours\r\n\r\nmine/good\r\n\trule \r\n",
            "\u{feff}# ours\r\n\r\n\trule \r\n",
        ),
        ("good", "\u{feff}mine/good\nrule\n", "\u{feff}rule\n"),
        ("--skip good", "mine/good\nrule\n", "mine/good\nrule\n"),
        ("", "mine/good\nmine/b*\n", "mine/b*\n"),
        ("", "# ours", "# ours\nrule  # A rule.\n"),
        ("", "# ours\r\n", "# ours\r\nrule  # A rule.\r\n"),
    ];
    let folder = Folder::with_cases(CASES);
    for (selection, before, after) in table {
        for gate in ["", "--known-failures k.txt"] {
            folder.write("k.txt", before);
            let flags = format!("{selection} {gate} --write-known-failures k.txt");
            // A gate fails if its list has to change. With none, the bad case fails the run.
            let fails = if gate.is_empty() {
                selection != "good"
            } else {
                before != after
            };
            folder
                .cli(&format!("{RUN} {flags}"))
                .await
                .exits(fails.into());
            assert_eq!(folder.read("k.txt"), after, "{flags}");
        }
    }
}

#[tokio::test]
async fn an_entry_that_names_nothing_stays() {
    let folder = Folder::with_cases(CASES);
    let listed = "theirs/case  # from another folder\nschema:nope:/x\nbroken[glob\n";
    folder.write("k.txt", listed);
    folder
        .cli(&format!("{RUN} --write-known-failures k.txt"))
        .await
        .exits(1);
    assert_eq!(folder.read("k.txt"), format!("{listed}{NEW_ENTRY}\n"));
}

#[tokio::test]
async fn writing_one_list_while_gating_on_another_loses_nothing_of_either() {
    let folder = Folder::with_cases(CASES);
    folder.write("gate.txt", "rule\n");
    folder.write("k.txt", "# ours\ntheirs/case\n");
    let flags = "--known-failures gate.txt --write-known-failures k.txt";
    folder.cli(&format!("{RUN} {flags}")).await.exits(0);
    assert_eq!(folder.read("gate.txt"), "rule\n");
    assert!(folder.read("k.txt").starts_with("# ours\ntheirs/case\n"));
    folder.write("k.txt", folder.read("k.txt").replace("theirs/case", ""));
    folder
        .cli(&format!("{RUN} --known-failures k.txt"))
        .await
        .exits(0);
}

#[tokio::test]
async fn an_entry_whose_cases_were_blocked_or_unserved_stays() {
    let folder = Folder::with_cases(
        "requirements:
  helper: { level: must, says: It helps. }
  behind: { level: must, says: It comes after the helper. }
  served: { level: should, says: It is served. }
  extra: { level: must, says: It is part of the feature. }
actions: { help: { covers: helper, steps: [{ value: 1, matches: 2 }] } }
features: { more: { covers: served, probe: [{ request: GET /more }] } }
cases:
  - { id: blocked, covers: behind, steps: [{ do: help }, { value: 1, matches: 1 }] }
  - { id: unserved, covers: extra, needs: more, steps: [{ value: 1, matches: 1 }] }",
    );
    let target = mock(json_answer(404, json!({}))).await;
    let listed = "helper\nbehind\nmine/blocked\nextra\nmine/unserved\n";
    for (gate, code) in [("", 1), ("--known-failures k.txt", 0)] {
        folder.write("k.txt", listed);
        let flags = format!("{gate} --write-known-failures k.txt");
        folder
            .mine(&target.uri(), &flags)
            .await
            .exits(code)
            .never_says("STALE")
            .never_says("cannot write");
        assert_eq!(folder.read("k.txt"), listed);
    }
}

#[tokio::test]
async fn a_list_that_cannot_be_read_is_not_replaced() {
    let folder = Folder::with_cases(CASES);
    let latin_1 = b"# caf\xe9\nrule\n";
    folder.write("k.txt", latin_1);
    folder
        .cli(&format!("{RUN} --write-known-failures k.txt"))
        .await
        .exits(2)
        .says("k.txt");
    assert_eq!(std::fs::read(folder.path("k.txt")).unwrap(), latin_1);
}

#[tokio::test]
async fn any_id_reads_back_as_exactly_that_id() {
    // Each id, and a neighbour that a misreading of it would excuse too.
    let table = [
        ("mine", "issue #7", "issue"),
        ("#mine", "first", "second"),
        ("mine", "a*", "ab"),
        ("mine", "a?", "ab"),
        ("mine", "a[b]", "ab"),
        ("mine", "a{b,c}", "ab"),
        ("mine", r"a\*", "a*"),
        ("mine", "a[", "a"),
        ("\"mine\"", "say \"#\" #", "say"),
    ];
    for (file, id, neighbour) in table {
        let case = |id| json!({ "id": id, "steps": [{ "value": 1, "matches": 2 }] });
        let (folder, path) = (Folder::new(), format!("own/{file}.yaml"));
        let run = "run --reference --cases own";
        folder.write(&path, json!({ "cases": [case(id)] }).to_string());
        folder
            .cli(&format!("{run} --write-known-failures k.txt"))
            .await
            .exits(1);
        let quoted = json!(format!("{file}/{id}")).to_string();
        let written = folder.read("k.txt");
        assert!(written.contains(&format!("\n{quoted}")), "{written}");

        let both = json!({ "cases": [case(id), case(neighbour)] });
        folder.write(&path, both.to_string());
        folder
            .cli(&format!("{run} --known-failures k.txt"))
            .await
            .exits(1)
            .says("1 failed")
            .says("1 known failure")
            .says(&format!("FAIL  {file}/{neighbour}"));
    }
}

#[tokio::test]
async fn links_and_modes_survive() {
    let names = [&["k.txt"], &REPORTS[..]].concat();
    for is_symbolic in [true, false] {
        let folder = Folder::with_cases(CASES);
        std::fs::create_dir(folder.path("reports")).unwrap();
        for name in &names {
            folder.write(&format!("real/{name}"), "# older\n");
            let (real, link) = (folder.path(&format!("real/{name}")), folder.path(name));
            std::fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
            if is_symbolic {
                symlink(real, link).unwrap();
            } else {
                std::fs::hard_link(real, link).unwrap();
            }
        }
        folder
            .cli(&format!("{RUN} --write-known-failures k.txt"))
            .await
            .exits(1);
        for name in &names {
            let real = format!("real/{name}");
            assert_eq!(folder.path(name).is_symlink(), is_symbolic, "{name}");
            assert!(folder.read(&real).contains("A rule."), "{real}");
            assert_eq!(folder.read(name), folder.read(&real));
            let mode = folder.path(&real).metadata().unwrap().permissions().mode();
            assert_eq!(mode & 0o777, 0o640, "{real}");
        }
    }
}

#[tokio::test]
async fn a_plain_file_keeps_its_mode_and_a_link_to_no_file_gets_one() {
    let folder = after_a_green_run().await;
    symlink("later.txt", folder.path("k.txt")).unwrap();
    let write = format!("{RUN} --write-known-failures k.txt");
    folder.cli(&write).await.exits(1);
    assert!(folder.path("k.txt").is_symlink());
    assert!(folder.read("later.txt").contains(NEW_ENTRY));

    let paths = ["later.txt", REPORTS[0]].map(|name| folder.path(name));
    for path in &paths {
        std::fs::set_permissions(path, Permissions::from_mode(0o600)).unwrap();
    }
    folder.cli(&write).await.exits(1);
    for path in &paths {
        let mode = path.metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600, "{path:?}");
    }
}

#[tokio::test]
async fn standard_output_can_stand_for_a_file() {
    for (name, words) in [("k.txt", NEW_ENTRY), (REPORTS[1], "<testsuites")] {
        let folder = after_a_green_run().await;
        // Through a link, so that a mistake could only ever replace that.
        folder
            .shell(&format!("ln -sf /dev/stdout {name}"))
            .await
            .exits(0);
        let run = format!("{RUN} --write-known-failures k.txt");
        folder.cli(&run).await.exits(1).says(words);
        let logged = format!("echo earlier > log; rc {run} >> log; code=$?; cat log; exit $code");
        let ran = folder.script(&logged).await;
        ran.exits(1)
            .says("earlier\n")
            .says(words)
            .says("FAIL  rule");
        assert!(folder.path(name).is_symlink());
    }
}

#[tokio::test]
async fn a_run_or_merge_that_exits_2_changes_nothing() {
    let folder = after_a_green_run().await;
    folder
        .shell("cp reports/* . && ln -s reports/diff.md link.txt")
        .await
        .exits(0);
    folder.write("k.txt", "mine/good\n");
    folder.write("unknown.txt", "no-such-case\n");
    folder.write("broken.yaml", "cases: [");
    let (_taken, address) = listen().await;
    let taken = address.trim_start_matches("http://");
    let before = folder.contents();
    for arguments in [
        "run --tagret x".to_owned(),
        "run --report-dir ''".to_owned(),
        "run --target ''".to_owned(),
        "run --reference --cases broken.yaml".to_owned(),
        "run --reference --report-dir new no-such-case".to_owned(),
        format!("run --reference --events webhook --webhook-listen {taken} second-reply"),
        format!("{RUN} --report-dir ''"),
        format!("{RUN} --jobs 0"),
        format!("{RUN} --partition 3/3"),
        format!("{RUN} --driver missing.yaml"),
        format!("{RUN} --ca-cert mine.yaml --write-known-failures new/k.txt"),
        format!("{RUN} --header-env X-Key=UNSET --write-known-failures k.txt"),
        format!("{RUN} --known-failures unknown.txt --write-known-failures k.txt"),
        format!("{RUN} --known-failures reports/diff.md"),
        format!("{RUN} --write-known-failures reports/diff.md"),
        format!("{RUN} --write-known-failures ./reports/../reports/junit.xml"),
        format!("{RUN} --write-known-failures link.txt"),
        format!("{RUN} --write-known-failures new/report.json --report-dir new"),
        "merge missing.json".to_owned(),
        "merge mine.yaml".to_owned(),
        "merge report.json report.json".to_owned(),
        "merge report.json --report-dir ''".to_owned(),
        "merge report.json --reprot-dir x".to_owned(),
    ] {
        let ran = folder.cli(&arguments).await;
        assert_eq!(ran.code, 2, "{arguments}: {}", ran.said);
        assert!(folder.contents() == before, "{arguments}");
    }
}

#[tokio::test]
async fn an_export_or_drift_that_exits_2_changes_nothing() {
    let folder = Folder::new();
    folder.cli("export suite").await.exits(0);
    folder.write("page.md", "# Tables\n\nA table seats 8 people.\n");
    folder.write("taken.yaml", "# ours\n");
    folder.write("half/schemas/ours.json", "{}");
    let before = folder.contents();
    for arguments in [
        "export suite",
        "export half",
        "export page.md",
        "export ''",
        "drift --suite suite page.md --accept --skeleton taken.yaml",
        "drift --suite suite page.md --accept --skeleton page.md/new.yaml",
        "drift --suite suite page.md missing.md --accept --skeleton new.yaml",
        "drift page.md --accept --skeleton new.yaml",
    ] {
        let ran = folder.cli(arguments).await;
        assert_eq!(ran.code, 2, "{arguments}: {}", ran.said);
        assert!(folder.contents() == before, "{arguments}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_that_is_killed_while_it_waits_leaves_no_older_report() {
    let folder = after_a_green_run().await;
    folder
        .shell("mv reports/junit.xml . && ln -s ../junit.xml reports/junit.xml")
        .await
        .exits(0);
    let (listener, url) = listen().await;
    let arguments = format!("run --cases mine.yaml --target {url} --wait 600");
    let mut run = folder.command(&arguments).spawn().unwrap();
    let _asked = listener.accept().await.unwrap();
    run.kill().await.unwrap();
    for name in REPORTS {
        let left = std::fs::read_to_string(folder.path(name)).unwrap_or_default();
        assert_eq!(left, "", "{name}");
    }
    assert!(folder.path(REPORTS[1]).is_symlink());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn output_that_cannot_be_written_is_an_error() {
    let folder = after_a_green_run().await;
    folder.write("page.md", "# Tables\n\nA table seats 8 people.\n");
    let table = [
        ("schema cases", 2),
        ("schema report", 2),
        ("completions bash", 2),
        ("--help", 2),
        ("run --help", 2),
        ("--version", 2),
        ("list --cases mine.yaml", 2),
        ("lint mine.yaml", 2),
        ("coverage", 2),
        ("drift page.md", 2),
        ("drift page.md --skeleton new.yaml", 1),
        ("export suite", 3),
        ("drift --suite suite page.md --accept", 3),
        ("merge reports/report.json --report-dir merged", 3),
        ("run --reference --cases mine.yaml good", 3),
    ];
    for (arguments, code) in table {
        let before = folder.contents();
        let ran = folder.script(&format!("rc {arguments} > /dev/full")).await;
        assert_eq!(ran.code, code, "{arguments}: {}", ran.said);
        ran.says("No space left");
        assert_eq!(folder.contents() == before, code == 2, "{arguments}");
    }
}

#[tokio::test]
async fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    for arguments in ["--help", "schema cases", "export suite"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let child = folder.command(arguments).stdout(writer).spawn().unwrap();
        let output = child.wait_with_output().await.unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[tokio::test]
async fn a_report_cannot_replace_the_known_failures_under_another_name() {
    let folder = Folder::new();
    folder.write("reports/diff.md", "# ours\n");
    std::fs::hard_link(folder.path("reports/diff.md"), folder.path("known.txt")).unwrap();
    for flags in [
        "--known-failures known.txt",
        "--report-dir new/../reports --write-known-failures reports/diff.md",
    ] {
        folder
            .cli(&format!("run --reference {flags}"))
            .await
            .exits(2)
            .says("would be replaced");
    }
    assert_eq!(folder.read("known.txt"), "# ours\n");
}
