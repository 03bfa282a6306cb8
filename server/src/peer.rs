//! Whether a loopback connection comes from the user who runs the server.

use std::net::SocketAddr;

/// Only Linux shows this. Elsewhere, every request needs the token.
#[cfg(not(target_os = "linux"))]
pub fn is_same_user(_peer: SocketAddr, _server: SocketAddr) -> bool {
    false
}

#[cfg(target_os = "linux")]
pub fn is_same_user(peer: SocketAddr, server: SocketAddr) -> bool {
    let own = procfs::process::Process::myself().and_then(|own| own.status());
    own.is_ok_and(|own| owner(peer, server) == Some(own.euid))
}

/// The user whose open socket is connected from `peer` to `server`.
#[cfg(target_os = "linux")]
fn owner(peer: SocketAddr, server: SocketAddr) -> Option<u32> {
    let plain = |address: SocketAddr| (address.ip().to_canonical(), address.port());
    // A table that changes while it is read can skip a line.
    let tables = [procfs::net::tcp, procfs::net::tcp6].into_iter().cycle().take(6);
    let socket = tables.flat_map(|table| table().unwrap_or_default()).find(|socket| {
        // A socket that has been closed has no inode, and is listed as root's.
        let ends = [socket.local_address, socket.remote_address];
        socket.inode != 0 && ends.map(plain) == [peer, server].map(plain)
    });
    socket.map(|socket| socket.uid)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn only_an_open_socket_has_an_owner() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = listener.local_addr().unwrap();
        let client = TcpStream::connect(server).unwrap();
        let (_accepted, peer) = listener.accept().unwrap();
        assert!(is_same_user(peer, server));
        assert!(!is_same_user(SocketAddr::new(peer.ip(), 1), server));
        drop(client);
        assert_eq!(owner(peer, server), None);
    }
}
