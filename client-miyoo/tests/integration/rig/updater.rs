//! An updater whose offer and progress a test decides.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, Sender};

use blackthorn::net::transport::Address;
use blackthorn::net::updater::{InstallEvent, Offer, PendingOffer, SavedRunPolicy, Updater};
use protocol::{Gauge, Manifest, ManifestFile};

const PROGRAM_BYTES: u32 = 33_400_000;

#[derive(Clone, Default)]
pub struct FakeUpdater {
    /// The version that every server offers, if any.
    pub version: Option<&'static str>,
    installation: Rc<RefCell<Option<Sender<InstallEvent>>>>,
}

impl FakeUpdater {
    /// Sends an event of the installation that the player has begun.
    pub fn report(&self, event: InstallEvent) {
        self.installation.borrow().as_ref().expect("no installation has begun").send(event).unwrap();
    }

    pub fn report_percent(&self, percent: u64) {
        let total = u64::from(PROGRAM_BYTES);
        self.report(InstallEvent::Downloading(Gauge::new(total * percent / 100, total)));
    }
}

impl Updater for FakeUpdater {
    fn check(&mut self, _: &Address) -> PendingOffer {
        let (sender, pending) = mpsc::channel();
        if let Some(version) = self.version {
            let files = vec![ManifestFile { name: Manifest::PRODUCT.into(), size: PROGRAM_BYTES, sha256: [0; 32] }];
            let product = Manifest::PRODUCT.into();
            let manifest = Manifest { product, target: String::new(), version: version.into(), serial: 2, files };
            sender.send(Ok(Offer { manifest, has_failed_before: false })).unwrap();
        }
        pending
    }

    fn install(&mut self, _: &Address, _: &Offer, _: SavedRunPolicy) -> Receiver<InstallEvent> {
        let (sender, events) = mpsc::channel();
        self.installation.replace(Some(sender));
        events
    }
}
