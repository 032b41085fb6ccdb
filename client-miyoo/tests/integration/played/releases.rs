//! Tests that save files written by earlier releases still load.

use std::fs;
use std::path::Path;

use blackthorn::platform::data_folder::open_saves;

use crate::rig::Host;

#[tokio::test(start_paused = true)]
async fn a_data_folder_of_the_first_release_loads_without_loss() {
    let folder = tempfile::tempdir().unwrap();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release-1");
    fs::create_dir(folder.path().join("offline")).unwrap();
    for file in
        ["device.key", "device.key.bak", "history.json", "settings.toml", "settings.bak", "offline/blackthorn.db"]
    {
        fs::copy(fixture.join(file), folder.path().join(file)).unwrap();
    }
    let mut saves = open_saves(folder.path());
    assert_eq!(
        hex::encode(saves.device_key().unwrap().0),
        "a29631dacaa9afeae8cf04328edf39d250e17c331f925e6f6bf2b4f161b08ca0"
    );
    let settings = &saves.settings;
    assert_eq!((settings.music, settings.shake, settings.is_muted("Ash"), settings.learnt.len()), (3, false, true, 5));
    assert!(hex::encode(settings.key_of("127.0.0.1:7555").unwrap().0).starts_with("27974378"));
    assert_eq!((saves.history.entries().len(), &saves.errors[..]), (7, &[][..]));

    let host = Host::new(&folder.path().join("offline"), None);
    host.restart(1).await;
    let state = host.launch(folder.path(), Some("Wren")).play("until hub").await;
    assert_eq!((&state["crux"], &state["aether"]), (&330.into(), &50.into()));
    assert_eq!(state["items"].to_string(), "[327696,327697,327698,327700,327699,327701,327702]");
}
