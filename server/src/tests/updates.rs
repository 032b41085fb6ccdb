//! Downloads of the handheld's update.

use protocol::{FileReply, FileRequest, Manifest, RejectReason};
use tokio::task::JoinSet;

use super::*;
use crate::limits::address::LimitedAction;

const PROGRAM_BYTES: usize = 100_000;
const BYTES_PER_SECOND: u32 = 500_000;

fn program() -> Vec<u8> {
    (0..PROGRAM_BYTES).map(|index| (index % 251) as u8).collect()
}

fn write_update(folder: &Path) {
    let file = serde_json::json!({ "name": "blackthorn", "size": PROGRAM_BYTES, "sha256": "00".repeat(32) });
    let manifest =
        serde_json::json!({ "product": "blackthorn", "target": "any", "version": "9", "serial": 9, "files": [file] });
    std::fs::write(folder.join(Manifest::FILE), manifest.to_string()).unwrap();
    std::fs::write(folder.join(Manifest::SIGNATURE_FILE), "a signature").unwrap();
    std::fs::write(folder.join("blackthorn"), program()).unwrap();
}

/// Starts a server whose update shares a folder with its database, which must not be served.
async fn start_with_update(folder: &Path) -> Server {
    write_update(folder);
    let updates = Updates::open(folder, BYTES_PER_SECOND).unwrap();
    let deps = deps(folder, Settings::default(), Content::embedded().unwrap());
    Server::start(ServerDeps { updates, ..deps }).await.unwrap()
}

/// Greets the server and requests a file in one write, and returns the reply.
async fn request(stream: &mut DuplexStream, name: &str, offset: u64) -> FileReply {
    let request = FileRequest { name: name.into(), offset };
    stream.write_all(&[FileRequest::greeting(), request.to_frame()].concat()).await.unwrap();
    assert!(read_frame(stream).await.starts_with(b"BLKT"));
    FileReply::from_payload(&read_frame(stream).await).unwrap()
}

async fn read_frame(stream: &mut DuplexStream) -> Vec<u8> {
    let length = stream.read_u16_le().await.unwrap();
    read_bytes(stream, length.into()).await
}

async fn read_bytes(stream: &mut DuplexStream, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    stream.read_exact(&mut bytes).await.unwrap();
    bytes
}

#[tokio::test(start_paused = true)]
async fn a_download_resumes_at_an_offset_and_the_connection_serves_another() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with_update(folder.path()).await;
    let mut stream = open_stream(&server);
    assert_eq!(request(&mut stream, "blackthorn", 70_001).await, FileReply::Size(PROGRAM_BYTES as u64));
    assert_eq!(read_bytes(&mut stream, PROGRAM_BYTES - 70_001).await, program()[70_001..]);

    for (offset, rest) in [(u64::MAX, &b""[..]), (2, b"signature")] {
        stream.write_all(&FileRequest { name: Manifest::SIGNATURE_FILE.into(), offset }.to_frame()).await.unwrap();
        assert_eq!(FileReply::from_payload(&read_frame(&mut stream).await), Some(FileReply::Size(11)));
        assert_eq!(read_bytes(&mut stream, rest.len()).await, rest);
    }
}

#[tokio::test(start_paused = true)]
async fn only_the_listed_files_are_served() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with_update(folder.path()).await;
    for name in ["blackthorn.db", "./blackthorn", "/etc/passwd", ""] {
        assert_eq!(request(&mut open_stream(&server), name, 0).await, FileReply::Rejected(RejectReason::NoUpdate));
    }
    let too_long = request(&mut open_stream(&server), &"a".repeat(200), 0).await;
    assert_eq!(too_long, FileReply::Rejected(RejectReason::TooLong));

    server.stop().await;
    let server = start(folder.path()).await;
    assert_eq!(request(&mut open_stream(&server), "blackthorn", 0).await, FileReply::Rejected(RejectReason::NoUpdate));
}

#[tokio::test(start_paused = true)]
async fn fifty_downloads_share_the_bandwidth_evenly() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with_update(folder.path()).await;
    let began = Instant::now();
    let mut downloads = JoinSet::new();
    for mut stream in (0..50).map(|_| open_stream(&server)) {
        downloads.spawn(async move {
            request(&mut stream, "blackthorn", 0).await;
            assert_eq!(read_bytes(&mut stream, PROGRAM_BYTES).await, program());
            began.elapsed().as_millis()
        });
    }
    // 5 MB take 10 s, and each download's last chunk is in the last tenth of that.
    let finished_ms = downloads.join_all().await;
    assert!(finished_ms.iter().all(|ms| (8900..=10_100).contains(ms)), "{finished_ms:?}");
}

#[tokio::test(start_paused = true)]
async fn one_address_has_four_downloads_until_they_stall_and_none_delays_a_shutdown() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with_update(folder.path()).await;
    let mut stalled = Vec::new();
    let mut download_from = async |address| {
        stalled.push(open_stream_from(address, &server));
        request(stalled.last_mut().unwrap(), "blackthorn", 0).await
    };
    let accepted = FileReply::Size(PROGRAM_BYTES as u64);
    for _ in 0..4 {
        assert_eq!(download_from("192.0.2.1").await, accepted);
    }
    assert_eq!(download_from("192.0.2.1").await, FileReply::Rejected(RejectReason::TooManyFromAddress));
    assert_eq!(download_from("192.0.2.2").await, accepted);
    tokio::time::sleep(Duration::from_secs(25)).await;
    assert_eq!(download_from("192.0.2.1").await, accepted);

    let began = Instant::now();
    server.stop().await;
    assert!(began.elapsed() < Duration::from_secs(1));
}

#[tokio::test(start_paused = true)]
async fn an_address_that_has_used_its_quota_is_refused_until_it_refills() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with_update(folder.path()).await;
    let permit = server.0.address_limiter.try_admit(Some([192, 0, 2, 1].into())).unwrap();
    assert_eq!((0..1000).filter(|_| permit.try_acquire(LimitedAction::DownloadMegabyte)).count(), 500);
    let download = async || request(&mut open_stream_from("192.0.2.1", &server), "blackthorn", 0).await;
    assert_eq!(download().await, FileReply::Rejected(RejectReason::RateLimited));
    tokio::time::sleep(Duration::from_secs(8)).await;
    assert_eq!(download().await, FileReply::Size(PROGRAM_BYTES as u64));
    assert_eq!(download().await, FileReply::Rejected(RejectReason::RateLimited));
}

#[test]
fn a_folder_that_does_not_match_its_manifest_is_refused_with_the_cause() {
    for (file, contents, cause) in [
        ("blackthorn", Some("cut short"), "has 9 bytes, and its manifest says 100000"),
        (Manifest::FILE, Some("{}"), "manifest.json is not an update's manifest: missing field `product`"),
        (Manifest::SIGNATURE_FILE, None, "manifest.json.minisig: No such file"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        write_update(folder.path());
        let path = folder.path().join(file);
        contents.map_or_else(|| std::fs::remove_file(&path), |text| std::fs::write(&path, text)).unwrap();
        let error = format!("{:#}", Updates::open(folder.path(), BYTES_PER_SECOND).err().unwrap());
        assert!(error.contains(cause), "{error}");
    }
}
