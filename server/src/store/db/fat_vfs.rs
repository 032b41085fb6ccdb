//! A SQLite VFS for FAT32, which makes the default one's writes reach the card in a safe order. `os::files` explains
//! the order, and keeps it for the other files.

#![expect(unsafe_code, reason = "a VFS is a table of C functions")]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Once;

use rusqlite::ffi::{self, sqlite3_file, sqlite3_io_methods, sqlite3_vfs};

use crate::os::files;

const NAME: &CStr = c"blackthorn-fat";

/// What this VFS keeps for an open file. It is stored after the default VFS's own state.
#[repr(C)]
struct FileState {
    /// The file's `pMethods` points here, and so at the whole struct.
    methods: sqlite3_io_methods,
    default_methods: sqlite3_io_methods,
    /// SQLite keeps this string valid until the file is closed.
    path: *const c_char,
}

/// Registers the VFS on first use, and returns its name.
pub fn name() -> &'static CStr {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        let vfs = sqlite3_vfs {
            szOsFile: (state_offset() + size_of::<FileState>()) as c_int,
            zName: NAME.as_ptr(),
            xOpen: Some(open),
            xDelete: Some(delete),
            // SAFETY: the default VFS is static, and its other functions work for any VFS that has its fields.
            ..unsafe { *default_vfs() }
        };
        // SAFETY: the struct is never freed.
        unsafe { ffi::sqlite3_vfs_register(Box::leak(Box::new(vfs)), 0) };
    });
    NAME
}

fn default_vfs() -> *mut sqlite3_vfs {
    // SAFETY: the name ends with a zero. The result is not null, because SQLite always has this VFS on Unix.
    unsafe { ffi::sqlite3_vfs_find(c"unix".as_ptr()) }
}

fn state_offset() -> usize {
    // SAFETY: the default VFS is static.
    (unsafe { (*default_vfs()).szOsFile } as usize).next_multiple_of(align_of::<FileState>())
}

/// Unwraps a function that every version of a VFS or of its files' methods has.
fn required<F>(function: Option<F>) -> F {
    function.expect("SQLite's default VFS has this function")
}

unsafe extern "C" fn open(
    _: *mut sqlite3_vfs,
    path: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    out_flags: *mut c_int,
) -> c_int {
    // SAFETY: the arguments are SQLite's own, and `file` has `szOsFile` aligned bytes, which leaves room for the state.
    // After a successful open, `pMethods` is valid.
    unsafe {
        let status = required((*default_vfs()).xOpen)(default_vfs(), path, file, flags, out_flags);
        // A file without a path is temporary, and is never synced.
        if status != ffi::SQLITE_OK || path.is_null() {
            return status;
        }
        let default_methods = *(*file).pMethods;
        let mut size = 0;
        if flags & ffi::SQLITE_OPEN_READWRITE != 0 && required(default_methods.xFileSize)(file, &raw mut size) == 0 {
            // This frees any space that a power cut has left beyond the file's end.
            required(default_methods.xTruncate)(file, size);
        }
        let methods = sqlite3_io_methods { xSync: Some(sync), xTruncate: Some(truncate), ..default_methods };
        let state = file.byte_add(state_offset()).cast::<FileState>();
        state.write(FileState { methods, default_methods, path });
        (*file).pMethods = state.cast();
        ffi::SQLITE_OK
    }
}

/// Deletes a file, and always syncs its folder.
unsafe extern "C" fn delete(_: *mut sqlite3_vfs, path: *const c_char, _: c_int) -> c_int {
    // SAFETY: `path` is SQLite's own.
    unsafe { required((*default_vfs()).xDelete)(default_vfs(), path, 1) }
}

/// Syncs the allocation table and then the file, which may have grown.
unsafe extern "C" fn sync(file: *mut sqlite3_file, flags: c_int) -> c_int {
    // SAFETY: only `open` installs this function, with the state that `pMethods` points at.
    unsafe {
        let state = &*(*file).pMethods.cast::<FileState>();
        let path = Path::new(OsStr::from_bytes(CStr::from_ptr(state.path).to_bytes()));
        match files::sync_parent_dir(path) {
            Ok(()) => required(state.default_methods.xSync)(file, flags),
            Err(_) => ffi::SQLITE_IOERR_DIR_FSYNC,
        }
    }
}

/// Truncates a file and syncs it at once, before another sync can write its freed space to the allocation table.
unsafe extern "C" fn truncate(file: *mut sqlite3_file, size: i64) -> c_int {
    // SAFETY: as in `sync`.
    unsafe {
        let methods = &(*(*file).pMethods.cast::<FileState>()).default_methods;
        match required(methods.xTruncate)(file, size) {
            ffi::SQLITE_OK => required(methods.xSync)(file, ffi::SQLITE_SYNC_NORMAL),
            error => error,
        }
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::{Connection, OpenFlags};

    use super::*;

    /// The order of the writes is tested on a real FAT32 card, by `make smoke CASES=update-power`.
    #[test]
    fn a_database_is_written_checkpointed_copied_and_reopened_through_it() {
        let folder = tempfile::tempdir().unwrap();
        let [original, copy] = ["original.db", "copy.db"].map(|name| folder.path().join(name));
        let open = |path| Connection::open_with_flags_and_vfs(path, OpenFlags::default(), name()).unwrap();
        let db = open(&original);
        db.execute_batch(
            "PRAGMA journal_mode = WAL; CREATE TABLE t (blob); INSERT INTO t VALUES (zeroblob(50000));
             PRAGMA wal_checkpoint(TRUNCATE); INSERT INTO t VALUES (zeroblob(7));",
        )
        .unwrap();
        db.execute("VACUUM INTO ?", [copy.to_str()]).unwrap();
        drop(db);
        for path in [&original, &copy] {
            assert_eq!(open(path).query_row("SELECT sum(length(blob)) FROM t", [], |row| row.get(0)), Ok(50_007));
        }
        assert_eq!(files::list_dir(folder.path()).count(), 2);
    }
}
