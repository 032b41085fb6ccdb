//! The Miyoo and its firmwares, through files: detection, battery level, the rumble motor and flag files.

pub(crate) mod audioserver;

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use crate::battery::Battery;

/// The number of the GPIO pin that drives the rumble motor.
const MOTOR_PIN: &str = "48";
pub(super) const CARD: &str = "/mnt/SDCARD";
pub(super) const GPIO_FOLDER: &str = "/sys/class/gpio";
/// The value that Onion's battery file holds instead of a percentage while charging.
const CHARGING: u32 = 500;

/// The system that runs on a Miyoo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Firmware {
    Onion,
    MinUi,
    Allium,
}

impl Firmware {
    /// Returns the firmware that the launcher names, or else Onion if its model file exists. `None` is another device.
    pub fn detect() -> Option<Self> {
        let named = std::env::var("BLACKTHORN_FIRMWARE").ok().and_then(|name| name.parse().ok());
        named.or_else(|| Path::new("/tmp/deviceModel").exists().then_some(Self::Onion))
    }

    pub fn saves_folder(self) -> PathBuf {
        Path::new(CARD).join(match self {
            Self::Onion | Self::Allium => "Saves/CurrentProfile/saves/Blackthorn",
            Self::MinUi => "Saves/Blackthorn",
        })
    }

    /// Returns the file in which the firmware keeps the battery's charge, if it has one.
    pub fn battery_file(self) -> Option<&'static Path> {
        match self {
            Self::Onion => Some(Path::new("/tmp/percBat")),
            Self::MinUi => Some(Path::new("/tmp/battery")),
            Self::Allium => None,
        }
    }
}

pub(super) fn read_battery(battery_file: &Path) -> Option<Battery> {
    let mut bytes = [0; 8];
    let length = File::open(battery_file).ok()?.read(&mut bytes).ok()?;
    match str::from_utf8(&bytes[..length]).ok()?.trim().parse().ok()? {
        CHARGING => Some(Battery::Charging),
        percent @ 0..=100 => Some(Battery::Percent(percent as u8)),
        _ => None,
    }
}

/// The rumble motor, which runs while its GPIO pin is low. It is stopped on drop.
pub(super) struct RumbleMotor(File);

impl RumbleMotor {
    pub fn open(gpio: &Path) -> Option<Self> {
        // Ignore the error: the export fails if the firmware has already exported the pin.
        let _ = fs::write(gpio.join("export"), MOTOR_PIN);
        // Use "high", because "out" would start the pin low and run the motor.
        let pin = fs::write(gpio.join(format!("gpio{MOTOR_PIN}/direction")), "high")
            .and_then(|()| File::options().write(true).open(gpio.join(format!("gpio{MOTOR_PIN}/value"))));
        pin.inspect_err(|error| tracing::warn!("cannot open the rumble motor: {error}")).ok().map(Self)
    }

    pub fn set_running(&self, is_on: bool) {
        if let Err(error) = self.0.write_all_at(if is_on { b"0" } else { b"1" }, 0) {
            tracing::warn!("cannot switch the rumble motor: {error}");
        }
    }
}

impl Drop for RumbleMotor {
    fn drop(&mut self) {
        self.set_running(false);
    }
}

/// A file whose existence is a flag to the firmware. It is removed on drop, unless another program created it.
pub struct FlagFile {
    /// The file's path, or `None` when no such firmware is running.
    path: Option<PathBuf>,
    is_set: bool,
    is_ours: bool,
}

impl FlagFile {
    /// Returns the flag that stops Onion and Allium from suspending an idle handheld.
    pub fn stay_awake() -> Self {
        Self::at(Firmware::detect().map(|_| "/tmp/stay_awake".into()))
    }

    /// Returns the flag that stops Onion from drawing its low-battery icon over the game, which has its own.
    pub fn battery_display() -> Self {
        Self::at((Firmware::detect() == Some(Firmware::Onion)).then(|| "/tmp/hasBatteryDisplay".into()))
    }

    fn at(path: Option<PathBuf>) -> Self {
        Self { path, is_set: false, is_ours: false }
    }

    /// Sets or clears the flag. Touches the file system only when `is_set` changes.
    pub fn set(&mut self, is_set: bool) {
        let Some(path) = self.path.as_ref().filter(|_| self.is_set != is_set) else { return };
        self.is_set = is_set;
        if is_set {
            self.ensure_set();
        } else if std::mem::take(&mut self.is_ours)
            && let Err(error) = fs::remove_file(path)
        {
            tracing::warn!("cannot remove {}: {error}", path.display());
        }
    }

    /// Sets the flag, even if another program has removed it since it was last set.
    pub fn ensure_set(&mut self) {
        self.is_set = true;
        self.is_ours |= self.path.as_ref().is_some_and(|path| File::create_new(path).is_ok());
    }
}

impl Drop for FlagFile {
    fn drop(&mut self) {
        self.set(false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_battery_file_gives_a_percentage_or_charging_or_nothing() {
        let battery_file = tempfile::NamedTempFile::new().unwrap();
        let read = |text: &str| fs::write(&battery_file, text).map(|()| read_battery(battery_file.path())).unwrap();
        assert_eq!(
            ["87\n", "500", "", "-1"].map(read),
            [Some(Battery::Percent(87)), Some(Battery::Charging), None, None]
        );
    }

    #[test]
    fn the_motor_runs_while_its_pin_is_low_and_is_left_stopped() {
        let gpio = tempfile::tempdir().unwrap();
        let value = gpio.path().join("gpio48/value");
        assert!(RumbleMotor::open(gpio.path()).is_none());
        fs::create_dir(gpio.path().join("gpio48")).and_then(|()| fs::write(&value, "1")).unwrap();
        let motor = RumbleMotor::open(gpio.path()).unwrap();
        motor.set_running(true);
        assert_eq!(fs::read(&value).unwrap(), b"0");
        drop(motor);
        assert_eq!(fs::read(&value).unwrap(), b"1");
    }

    #[test]
    fn a_held_flag_comes_back_when_another_program_removes_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("hasBatteryDisplay");
        File::create(&path).unwrap();
        let mut flag = FlagFile::at(Some(path.clone()));
        flag.ensure_set();
        fs::remove_file(&path).unwrap();
        flag.ensure_set();
        flag.ensure_set();
        assert!(path.exists());
        drop(flag);
        assert!(!path.exists());
    }

    #[test]
    fn the_flag_is_held_while_wanted_and_anothers_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let flag = folder.path().join("stay_awake");
        for set_by_another in [false, true] {
            if set_by_another {
                File::create(&flag).unwrap();
            }
            let mut awake = FlagFile::at(Some(flag.clone()));
            awake.set(true);
            assert!(flag.exists());
            drop(awake);
            assert_eq!(flag.exists(), set_by_another);
        }
    }
}
