//! Who may call the server.
//!
//! Other users of the machine can reach loopback, so a request needs the token, unless the system
//! shows that it is the server's own user's. A page on another site can make that user's browser
//! send requests, and by pointing its own name at 127.0.0.1 it could read the answers. So a request
//! without the token must name a loopback host, and no browser may say that it has another origin.

use std::cell::OnceCell;
use std::net::SocketAddr;

use actix_web::body::MessageBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::uri::Authority;
use actix_web::http::{StatusCode, header};
use actix_web::middleware::{DefaultHeaders, Next};
use actix_web::{HttpResponse, ResponseError, web};
use subtle::ConstantTimeEq;
use warpsweep::Error;

use crate::fault::{Result, fault};

const SHORTEST_TOKEN: usize = 16;
/// The editor writes its styles into the page.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Guard {
    address: SocketAddr,
    token: String,
    /// Whether the server's own user needs no token. One who sets a token may have a proxy in front.
    trusts_its_user: bool,
}

/// Whether a connection is the server's own user's, once that has been looked up.
#[derive(Default)]
pub struct IsOwn(OnceCell<bool>);

impl Guard {
    pub fn new(address: SocketAddr, token: Option<String>) -> warpsweep::Result<Self> {
        let fits = |token: &str| {
            token.len() >= SHORTEST_TOKEN
                && token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let trusts_its_user = token.is_none() && address.ip().is_loopback();
        let token = match token {
            Some(token) if !fits(&token) => {
                return Err(Error::Input(format!(
                    "expected WARPSWEEP_TOKEN to be {SHORTEST_TOKEN} or more letters, digits, `-` or `_`"
                )));
            }
            Some(token) => token,
            None => crate::secret()?,
        };
        Ok(Self { address, token, trusts_its_user })
    }

    pub fn url(&self) -> String {
        let query = format!("?token={}", self.token);
        match self.address.ip().is_unspecified() {
            true => format!("http://localhost:{}/{query}", self.address.port()),
            false => format!("http://{}/{query}", self.address),
        }
    }

    /// A host's cookies go to all of its ports.
    fn cookie(&self) -> String {
        format!("warpsweep-{}=", self.address.port())
    }

    fn is_own(&self, request: &ServiceRequest) -> bool {
        let (Some(peer), Some(IsOwn(known))) = (request.peer_addr(), request.conn_data()) else {
            return false;
        };
        self.trusts_its_user && *known.get_or_init(|| crate::peer::is_same_user(peer, self.address))
    }

    /// Refuses a request, or answers a link with the token by trading it for a cookie.
    fn check(&self, request: &ServiceRequest) -> Result<Option<HttpResponse>> {
        let text = |name: &str| request.headers().get(name).map(|v| v.to_str().unwrap_or("?"));
        let host = text("host").unwrap_or_default();
        if self.trusts_its_user && !is_loopback(host) {
            return Err(fault!(
                Denied,
                "expected a loopback host such as 127.0.0.1, found `{host}`"
            ));
        }
        let is_api = request.path() != "/";
        let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, rest)| rest == host);
        let foreign_site =
            text("sec-fetch-site").is_some_and(|s| !["same-origin", "none"].contains(&s));
        if !text("origin").is_none_or(is_own) || is_api && foreign_site {
            return Err(fault!(Denied, "pages of other sites may not call this server"));
        }

        let token = &self.token;
        let is_right = |given: &str| bool::from(given.as_bytes().ct_eq(token.as_bytes()));
        if !is_api && request.query_string().strip_prefix("token=").is_some_and(is_right) {
            let mut answer = HttpResponse::SeeOther();
            // Another user's server on this host would get the cookie too, so none is set needlessly.
            if !self.is_own(request) {
                let cookie = format!("{}{token}; Path=/; HttpOnly; SameSite=Lax", self.cookie());
                answer.insert_header((header::SET_COOKIE, cookie));
            }
            return Ok(Some(answer.insert_header((header::LOCATION, "/")).finish()));
        }
        let (name, cookies) = (self.cookie(), text("cookie").unwrap_or_default().split(';'));
        let cookies = cookies.filter_map(|cookie| cookie.trim().strip_prefix(&name));
        let bearer = text("authorization").and_then(|value| value.strip_prefix("Bearer "));
        if cookies.chain(bearer).any(is_right) || self.is_own(request) {
            return Ok(None);
        }
        let refusal = fault!(
            Denied,
            "this server needs its token; open the link that `host serve` printed, or send \
             `Authorization: Bearer TOKEN`"
        );
        Err(refusal.with_status(StatusCode::UNAUTHORIZED))
    }
}

/// With any port, since a tunnel may have changed it.
fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| data::http::is_loopback(authority.host()))
}

pub async fn admit(
    guard: web::Data<Guard>,
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse> {
    match guard.check(&request).unwrap_or_else(|refusal| Some(refusal.error_response())) {
        Some(answer) => Ok(request.into_response(answer)),
        None => Ok(next.call(request).await?.map_into_boxed_body()),
    }
}

pub fn headers() -> DefaultHeaders {
    DefaultHeaders::new()
        .add((header::CONTENT_SECURITY_POLICY, POLICY))
        .add((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .add((header::REFERRER_POLICY, "same-origin"))
        .add((header::CACHE_CONTROL, "no-store"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_is_always_a_token_and_only_loopback_trusts_its_user() {
        let [first, second] =
            ["[::1]:1", "0.0.0.0:1"].map(|at| Guard::new(at.parse().unwrap(), None).unwrap());
        assert!(first.token.len() == 32 && first.token != second.token);
        assert_eq!([first.trusts_its_user, second.trusts_its_user], [true, false]);
    }

    #[test]
    fn a_connection_of_no_known_user_needs_the_token() {
        let guard = Guard::new("127.0.0.1:1".parse().unwrap(), None).unwrap();
        let request = || actix_web::test::TestRequest::get().insert_header(("host", "localhost"));
        let refusal = guard.check(&request().to_srv_request()).unwrap_err();
        assert_eq!(refusal.status_code(), StatusCode::UNAUTHORIZED);
        let bearer = ("authorization", format!("Bearer {}", guard.token));
        assert!(guard.check(&request().insert_header(bearer).to_srv_request()).is_ok());
    }

    #[test]
    fn a_name_that_only_looks_like_loopback_is_not() {
        assert!(["localhost:9", "127.0.0.1", "[::1]:80", "LOCALHOST"].into_iter().all(is_loopback));
        let others =
            ["", "localhost.example", "127.0.0.1.example:80", "localhost@example", "0.0.0.0"];
        assert!(!others.into_iter().any(is_loopback));
    }
}
