//! Many datagrams for each system call, with Linux's `sendmmsg` and `recvmmsg`.

use std::io::{self, ErrorKind};
use std::mem::{self, size_of};
use std::net::{SocketAddr, UdpSocket};
use std::os::fd::AsRawFd;
use std::{array, ptr};

use socket2::{SockAddr, SockAddrStorage};

use super::{MAX_RECEIVED, RECEIVE_BYTES, is_passing};

const BATCH: usize = 32;

const NO_BYTES: libc::iovec = libc::iovec { iov_base: ptr::null_mut(), iov_len: 0 };

pub struct Io {
    buffers: Vec<[u8; RECEIVE_BYTES]>,
    destinations: Vec<SockAddr>,
}

impl Io {
    pub fn new() -> Self {
        Self { buffers: vec![[0; _]; BATCH], destinations: Vec::with_capacity(BATCH) }
    }

    pub fn send<'a>(
        &mut self,
        socket: &UdpSocket,
        mut datagrams: impl Iterator<Item = (SocketAddr, &'a [u8])>,
    ) {
        loop {
            let mut contents = [NO_BYTES; BATCH];
            self.destinations.clear();
            for (content, (address, datagram)) in contents.iter_mut().zip(&mut datagrams) {
                *content =
                    libc::iovec { iov_base: datagram.as_ptr().cast_mut().cast(), iov_len: datagram.len() };
                self.destinations.push(address.into());
            }
            let count = self.destinations.len();
            let mut headers = empty_headers();
            for ((header, content), address) in headers.iter_mut().zip(&mut contents).zip(&self.destinations)
            {
                point(header, content, address.as_ptr().cast_mut().cast(), address.len());
            }
            let mut done = 0;
            while done < count {
                let rest = &mut headers[done..count];
                // SAFETY: each header points at one iovec, datagram and address, which outlive the call and
                // which it only reads.
                let sent =
                    unsafe { libc::sendmmsg(socket.as_raw_fd(), rest.as_mut_ptr(), rest.len() as _, 0) };
                // A failure concerns the first datagram, which is then lost; the connection copes with that.
                done += sent.max(1) as usize;
            }
            if count < BATCH {
                return;
            }
        }
    }

    pub fn receive(&mut self, socket: &UdpSocket, mut take: impl FnMut(SocketAddr, &[u8])) -> io::Result<()> {
        for _ in 0..MAX_RECEIVED / BATCH {
            match self.receive_batch(socket, &mut take) {
                Ok(BATCH) => {}
                Ok(_) => break,
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if is_passing(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn receive_batch(
        &mut self,
        socket: &UdpSocket,
        take: &mut impl FnMut(SocketAddr, &[u8]),
    ) -> io::Result<usize> {
        let mut sources: [_; BATCH] = array::from_fn(|_| SockAddrStorage::zeroed());
        let mut contents = [NO_BYTES; BATCH];
        let mut headers = empty_headers();
        for (((header, content), source), buffer) in
            headers.iter_mut().zip(&mut contents).zip(&mut sources).zip(&mut self.buffers)
        {
            *content = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
            point(header, content, ptr::from_mut(source).cast(), size_of::<SockAddrStorage>() as _);
        }
        // SAFETY: each header points at its own iovec, buffer and address storage, with their true sizes, and
        // all of them outlive the call.
        let count = unsafe {
            libc::recvmmsg(socket.as_raw_fd(), headers.as_mut_ptr(), BATCH as _, 0, ptr::null_mut())
        };
        let count = usize::try_from(count).map_err(|_| io::Error::last_os_error())?;
        for ((header, source), buffer) in headers[..count].iter().zip(sources).zip(&self.buffers) {
            // SAFETY: the kernel wrote an address of this length into the storage.
            let source = unsafe { SockAddr::new(source, header.msg_hdr.msg_namelen) };
            if let Some(from) = source.as_socket() {
                take(from, &buffer[..header.msg_len as usize]);
            }
        }
        Ok(count)
    }
}

fn empty_headers() -> [libc::mmsghdr; BATCH] {
    // SAFETY: the struct holds only integers and raw pointers, for which zero is valid.
    unsafe { mem::zeroed() }
}

fn point(
    header: &mut libc::mmsghdr,
    content: &mut libc::iovec,
    address: *mut libc::c_void,
    length: libc::socklen_t,
) {
    header.msg_hdr.msg_iov = content;
    header.msg_hdr.msg_iovlen = 1;
    header.msg_hdr.msg_name = address;
    header.msg_hdr.msg_namelen = length;
}
