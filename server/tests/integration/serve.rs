//! End-to-end tests of the configuration file, the serving process, and the `admin`, `backup`, `restore` and `check`
//! subcommands.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use blackthorn_stress::{ServerBinary, kills};
use tempfile::TempDir;

fn new_program() -> (TempDir, ServerBinary) {
    let folder = tempfile::tempdir().unwrap();
    let program = ServerBinary::new([env!("CARGO_BIN_EXE_blackthorn-server")], folder.path());
    (folder, program)
}

fn error_of(program: &ServerBinary, arguments: &str) -> String {
    program.run(arguments).unwrap_err().to_string()
}

#[test]
fn a_flag_wins_over_the_environment_and_that_over_a_file_saved_on_windows() {
    let (folder, program) = new_program();
    fs::create_dir(folder.path().join("etc")).unwrap();
    let text =
        "\u{feff}name = \"007\"\r\nmax_runs = 7 # few\r\nwipe_wait = 7\r\nboss_wait = 7\r\ndata_dir = 'world'\r\n";
    fs::write(folder.path().join("etc/mine.toml"), text).unwrap();
    let mut command = program.command("--boss-wait 9 config --config etc/mine.toml");
    let printed = command.envs([("BLACKTHORN_WIPE_WAIT", "8"), ("BLACKTHORN_BOSS_WAIT", "8")]).output().unwrap().stdout;
    let printed = String::from_utf8(printed).unwrap();
    for line in
        ["name = \"007\"", "max_runs = 7", "wipe_wait = 8", "boss_wait = 9", "/etc/world\"", "spare_loopback = true"]
    {
        assert!(printed.contains(&format!("{line}\n")), "{line} is not in {printed}");
    }
    fs::write(folder.path().join("printed.toml"), &printed).unwrap();
    assert_eq!(program.run("config --config printed.toml").unwrap(), printed);
}

#[test]
fn a_mistake_in_the_file_is_named_with_its_line() {
    let (folder, program) = new_program();
    for (mistake, cause) in [
        (&b"max_run = 5"[..], "unknown key \"max_run\""),
        (b"[limits]", "unknown key \"limits\""),
        (b"config = 'other.toml'", "unknown key \"config\""),
        (b"max_runs = 0", "max_runs cannot be 0: 0 is not in 1..=65535"),
        (b"max_runs = 'many'", "it must be a whole number"),
        (b"max_runs = 1.5", "this key takes no float"),
        (b"bots = 'some'", "choose from all, rivals, allies, none"),
        (b"spare_loopback = 'no'", "choose from true, false"),
        (b"listen = 'pi'", "invalid socket address"),
        (b"metrics = 7421", "such as 127.0.0.1:7421, or off"),
        (b"data_dir = ''", "it is empty"),
        (b"name = 'again'", "duplicate key"),
        (b"bots = all", "must be quoted"),
        (b"# caf\xe9", "must be saved as UTF-8"),
    ] {
        fs::write(folder.path().join("bad.toml"), [b"\xef\xbb\xbfname = 'Pi'\r\n\r\n", mistake, b"\r\n"].concat())
            .unwrap();
        let error = error_of(&program, "check --config bad.toml");
        assert!(error.starts_with("blackthorn-server: bad.toml, line 3: ") && error.contains(cause), "{error}");
        assert_eq!(error.lines().count(), 1);
    }
    assert!(error_of(&program, "config --config none.toml").contains("cannot read the configuration none.toml"));
}

#[test]
fn services_are_set_by_lists_and_a_login_in_the_wrong_place_is_refused_without_being_repeated() {
    let (folder, program) = new_program();
    fs::create_dir(folder.path().join("etc")).unwrap();
    let text = "chain_rpc = ['XMR=http://127.0.0.1:1', 'LTC=http://127.0.0.1:2']\nchain_rpc_login = 'LTC=ltc/.cookie'";
    fs::write(folder.path().join("etc/mine.toml"), text).unwrap();
    let printed = program.run("--nostr-trust any --nostr-relay ws://a,ws://b config --config etc/mine.toml").unwrap();
    for line in [
        r#"chain_rpc = ["XMR=http://127.0.0.1:1", "LTC=http://127.0.0.1:2"]"#,
        r#"/etc/ltc/.cookie"]"#,
        r#"nostr_relay = ["ws://a", "ws://b"]"#,
        "wallet_rpc = []",
    ] {
        assert!(printed.contains(&format!("{line}\n")), "{line} is not in {printed}");
    }
    fs::write(folder.path().join("printed.toml"), &printed).unwrap();
    assert_eq!(program.run("config --config printed.toml").unwrap(), printed);

    for (key, value, cause) in [
        ("wallet_rpc", "XMR=http://me:s3cret@127.0.0.1", "cannot hold a login"),
        ("chain_rpc", "http://127.0.0.1/s3cret", "start with the chain"),
        ("chain_rpc", "XMR=127.0.0.1:s3cret", "starts with http://"),
        ("chain_rpc_login", "LTC=me:s3cret", "not the login itself"),
        ("nostr_trust", "nsec1s3cret", "give a public key"),
    ] {
        fs::write(folder.path().join("bad.toml"), format!("{key} = ['{value}']")).unwrap();
        for arguments in [format!("--{} {value} config", key.replace('_', "-")), "config --config bad.toml".into()] {
            let error = error_of(&program, &arguments);
            assert!(error.contains(cause) && !error.contains("s3cret"), "{error}");
        }
    }
    let error = error_of(&program, &format!("--btcpay-key-file {} config", "ab".repeat(20)));
    assert!(error.contains("not the key itself") && !error.contains("abab"), "{error}");
}

#[test]
fn the_packaged_file_is_accepted() {
    let printed = new_program().1.run(concat!(
        "config --config ",
        env!("CARGO_MANIFEST_DIR"),
        "/../toolchain/server/blackthorn.toml"
    ));
    assert!(printed.unwrap().contains("data_dir = \"/var/lib/blackthorn\""));
}

#[test]
fn the_data_folder_is_private_admin_commands_work_and_a_second_server_is_refused() {
    let (folder, short) = new_program();
    let deep = folder.path().join("d".repeat(120));
    fs::create_dir(&deep).unwrap();
    let program = short;
    let flag = format!("--data-dir {}/data", deep.display());
    for command in ["check", "backup copy.db", "admin players"] {
        assert!(program.run(&format!("{command} {flag}")).is_err() && !deep.join("data").exists(), "{command}");
    }
    let server = program.serve(&flag).unwrap();
    assert_eq!(fs::metadata(deep.join("data")).unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(program.run(&format!("admin players --json {flag}")).unwrap(), "[]\n");
    assert!(error_of(&program, &format!("admin ban Wren {flag}")).contains("no character is called \"Wren\""));
    assert_eq!(server.http_get("/health").unwrap(), (200, "ok\n".into()));
    assert_eq!((server.http_get("/").unwrap().0, server.metrics().unwrap()["blackthorn_players"]), (404, 0.0));

    program.run(&format!("backup copy.db {flag}")).unwrap();
    for command in ["--listen 127.0.0.1:0", "restore copy.db"] {
        assert!(error_of(&program, &format!("{command} {flag}")).contains("in use by another Blackthorn"));
    }
    assert!(server.stop().unwrap().ends_with("stopped\n"));
    assert!(error_of(&program, &format!("admin players {flag}")).contains("no server is running"));
}

#[test]
fn a_damaged_database_is_refused_untouched_and_the_backup_that_is_named_brings_it_back() {
    let (_folder, program) = new_program();
    let server = program.serve("").unwrap();
    let live = program.data_dir().join("blackthorn.db");
    while !server.log().unwrap().contains("backed up") {
        std::thread::sleep(Duration::from_millis(20));
    }
    let fingerprint = server.fingerprint.clone();
    server.stop().unwrap();
    let whole = fs::read(&live).unwrap();
    let corrupted = [&whole[..8192], &vec![0x55; whole.len() - 8192]].concat();
    for (number, damaged) in (1..).zip([&corrupted[..], &whole[..whole.len() / 2], &[7; 9000], &[]]) {
        fs::write(&live, damaged).unwrap();
        let refusal = error_of(&program, "--listen 127.0.0.1:0");
        let suggested_command = refusal.split('`').nth(1).unwrap_or_else(|| panic!("{refusal}"));
        assert!(
            refusal.contains("is damaged") && program.run("check").is_err() && program.run("backup copy.db").is_err()
        );
        assert!(error_of(&program, "restore blackthorn-data/blackthorn.db").contains("blackthorn.db"));
        assert_eq!(fs::read(&live).unwrap(), damaged);

        program.run(suggested_command.trim_start_matches("blackthorn-server")).unwrap();
        assert_eq!(fs::read(program.data_dir().join(format!("before-restore-{number}.db"))).unwrap(), damaged);
        let server = program.serve("").unwrap();
        assert_eq!(server.fingerprint, fingerprint);
        server.stop().unwrap();
    }
}

#[test]
fn a_backup_replaces_nothing_but_a_backup() {
    let (folder, program) = new_program();
    program.serve("").unwrap().stop().unwrap();
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    assert!(error_of(&program, "backup notes.txt").contains("was not overwritten"));
    assert!(error_of(&program, "backup blackthorn-data/blackthorn.db").contains("is the database itself"));
    assert!(error_of(&program, "backup nowhere/copy.db").contains("cannot back up to nowhere/copy.db"));
    assert_eq!(fs::read(folder.path().join("notes.txt")).unwrap(), b"mine");
    for command in ["backup copy.db", "backup copy.db", "check copy.db"] {
        assert!(program.run(command).unwrap().contains("characters: 0"));
    }
    fs::rename(program.data_dir(), folder.path().join("old")).unwrap();
    program.serve("").unwrap().stop().unwrap();
    assert!(error_of(&program, "backup copy.db").contains("another world"));
    assert!(error_of(&program, "backup old/blackthorn.db").contains("a server's own database"));
}

#[test]
fn another_worlds_backup_is_restored_only_when_asked_for_even_over_a_ruined_database() {
    let (_folder, program) = new_program();
    for flags in ["", "--data-dir other"] {
        program.serve(flags).unwrap().stop().unwrap();
    }
    program.run("backup theirs.db --data-dir other").unwrap();
    assert!(error_of(&program, "restore theirs.db").contains("--other-world"));
    fs::write(program.data_dir().join("blackthorn.db"), "").unwrap();
    assert!(error_of(&program, "restore theirs.db").contains("--other-world"));
    program.run("restore theirs.db --other-world").unwrap();
    program.serve("").unwrap().stop().unwrap();
}

#[test]
fn backups_and_data_files_are_private_even_in_a_world_readable_folder() {
    let (folder, program) = new_program();
    for name in ["usb", "blackthorn-data"] {
        fs::create_dir(folder.path().join(name)).unwrap();
    }
    let _server = program.serve("").unwrap();
    assert!(program.run("backup usb/").unwrap().starts_with("Backed up to usb/blackthorn-"));
    assert!(error_of(&program, "backup stick/").contains("there is no folder stick/"));
    assert!(error_of(&program, "restore usb").contains("usb is a folder"));
    for name in ["usb", "blackthorn-data"] {
        for file in fs::read_dir(folder.path().join(name)).unwrap().map(Result::unwrap) {
            assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
        }
    }
}

#[test]
fn the_default_folder_lies_beside_the_configuration_and_a_world_elsewhere_is_named() {
    let (folder, program) = new_program();
    let beside = folder.path().join("etc/blackthorn-data");
    fs::create_dir(folder.path().join("etc")).unwrap();
    fs::write(folder.path().join("etc/mine.toml"), "name = 'Pi'").unwrap();
    let log = program.serve("").unwrap().stop().unwrap();
    assert!(log.contains(&format!("a new world has been made in {}", program.data_dir().display())), "{log}");
    program.run("backup copy.db").unwrap();

    let refusal = program.serve("--config etc/mine.toml").err().unwrap().to_string();
    assert!([&beside, &program.data_dir()].iter().all(|path| refusal.contains(path.to_str().unwrap())), "{refusal}");
    fs::rename(program.data_dir(), &beside).unwrap();
    assert!(!program.serve("--config etc/mine.toml").unwrap().stop().unwrap().contains("new world"));
    assert!(error_of(&program, "restore copy.db").contains("there is no world in") && !program.data_dir().exists());
    program.run("restore copy.db --data-dir blackthorn-data").unwrap();
    assert!(program.serve("--config etc/mine.toml").unwrap().stop().unwrap().contains(", not the one in"));
}

#[test]
fn a_tilde_is_the_home_folder_and_a_world_in_a_folder_of_that_name_is_not_forgotten() {
    let (folder, plain) = new_program();
    let home = format!("HOME={}/home", folder.path().display());
    let program = ServerBinary::new(["env", &home, env!("CARGO_BIN_EXE_blackthorn-server")], folder.path());
    fs::write(folder.path().join("mine.toml"), "data_dir = '~/world'").unwrap();
    program.serve("--config mine.toml").unwrap().stop().unwrap();
    assert!(folder.path().join("home/world/blackthorn.db").exists() && !folder.path().join("~").exists());
    program.run("check --data-dir=~/world").unwrap();

    fs::rename(folder.path().join("home"), folder.path().join("~")).unwrap();
    assert!(error_of(&program, "check --config mine.toml").contains("/~/world"));
    fs::write(folder.path().join("mine.toml"), "data_dir = '$HOME/world'").unwrap();
    assert!(error_of(&plain, "check --config mine.toml").contains("line 1: data_dir cannot be"));
}

#[test]
fn a_hangup_is_a_clean_stop_that_backs_the_world_up_unless_it_runs_under_nohup() {
    let folder = tempfile::tempdir().unwrap();
    let under = |signals| ServerBinary::new(["env", signals, env!("CARGO_BIN_EXE_blackthorn-server")], folder.path());
    let server = under("--ignore-signal=HUP").serve("").unwrap();
    server.signal("HUP").unwrap();
    assert!(server.metrics().unwrap().contains_key("process_cpu_seconds_total"));
    server.stop().unwrap();

    let program = under("--default-signal=HUP");
    let server = program.serve("").unwrap();
    program.start_load(&server, 2, 1).unwrap().wait_for_report().unwrap();
    assert!(server.stop_with_signal("HUP").unwrap().ends_with("stopped\n"));
    let newest =
        fs::read_dir(program.data_dir().join("backups")).unwrap().map(|file| file.unwrap().path()).max().unwrap();
    assert!(program.run(&format!("check {}", newest.display())).unwrap().contains("characters: 2"));
}

#[test]
fn a_database_that_is_removed_while_serving_is_saved_and_health_says_so() {
    let (_folder, program) = new_program();
    let server = program.serve("--backup-minutes 0").unwrap();
    let fingerprint = server.fingerprint.clone();
    for name in ["blackthorn.db-wal", "blackthorn.db-shm", "blackthorn.db", "admin.sock"] {
        fs::remove_file(program.data_dir().join(name)).unwrap();
    }
    let (status, health) = server.http_get("/health").unwrap();
    assert!(status == 503 && health.contains("removed"), "{health}");
    let answers = |_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        program.run("admin players").is_ok()
    };
    assert!((0..300).any(answers), "the admin's socket has not come back");
    server.stop().unwrap();
    assert_eq!(program.serve("").unwrap().fingerprint, fingerprint);
}

#[test]
fn a_server_that_is_killed_under_load_loses_no_reported_result() {
    let counts = kills::kill_repeatedly(&new_program().1, 6, 3, 8, 1).unwrap();
    assert!(counts.get("kills") == 6 && counts.get("audits") >= 12, "{counts}");
}

#[test]
fn health_asks_the_running_server_and_a_broken_update_folder_does_not_stop_it() {
    let (_folder, program) = new_program();
    let server = program.serve("--updates missing").unwrap();
    let health = format!("--metrics {} health", server.metrics_address);
    assert_eq!(program.run(&health).unwrap(), "ok\n");
    let log = server.stop().unwrap();
    assert!(log.contains("missing/manifest.json: No such file") && log.contains("offered no update"), "{log}");
    assert!(error_of(&program, &health).contains("no server answers at 127.0.0.1:"));
    assert!(error_of(&program, "--metrics off health").contains("metrics are off"));
}
