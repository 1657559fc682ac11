"""Which journal an SQLite file can safely have on its drive."""

from pathlib import Path

# Shared between machines, or between a virtual machine and its host.
_NETWORK_SYSTEMS = (
    "nfs nfs4 cifs smb3 smbfs afpfs webdav davfs afs ceph ceph-fuse glusterfs lustre gpfs beegfs"
    " gfs2 ocfs2 sshfs rclone s3fs gcsfuse juicefs gvfsd-fuse 9p drvfs virtiofs vboxsf vmhgfs-fuse"
)


def journal_pragmas(path: Path) -> tuple[str, ...]:
    """WAL's users must share memory, which two machines cannot. A rollback journal needs only
    file locks, but a full sync to outlast a power cut.
    """
    if is_on_network(path):
        return "journal_mode=DELETE", "synchronous=FULL"
    return "journal_mode=WAL", "synchronous=NORMAL"


def is_on_network(path: Path) -> bool:
    import psutil

    path = path.resolve()
    if path.drive.startswith("\\\\"):  # a Windows share
        return True
    try:
        mounts = {Path(each.mountpoint): each for each in psutil.disk_partitions(all=True)}
    except OSError:  # as without /proc
        return False
    for folder in (path, *path.parents):
        if mount := mounts.get(folder):
            is_mapped = "remote" in mount.opts.split(",")  # a share with a drive's letter
            return is_mapped or mount.fstype.removeprefix("fuse.") in _NETWORK_SYSTEMS.split()
    return False
