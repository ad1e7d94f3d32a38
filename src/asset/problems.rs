//! What is wrong with a set of files.

use std::fmt;

use super::Assets;
use crate::schema::AssetId;
use crate::{Error, ErrorKind};

/// A load stops looking once it has found this many.
pub(super) const MAX_PROBLEMS: usize = 100;

/// How the message about a reference to no asset starts.
pub(super) const DANGLING: &str = "dangling reference";
/// How the message about a `$type` that is not registered starts.
pub(super) const UNKNOWN_TYPE: &str = "unknown type";

/// One fault in a file.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct AssetProblem {
    /// The file, as its path or name was given. It is empty for a fault in the types.
    pub file: String,
    /// From 1, or zero for the whole file.
    pub line: u32,
    /// The asset and the way to the field, such as `level_1.Triggers[0]`. It may be empty.
    pub path: String,
    /// The cause.
    pub message: String,
}

impl AssetProblem {
    /// Whether it is a reference to an asset that the set lacks, which more files might mend.
    #[doc(hidden)]
    pub fn is_dangling_reference(&self) -> bool {
        self.message.starts_with(DANGLING)
    }

    /// Whether it is a `$type` that is not registered, which more types might mend.
    #[doc(hidden)]
    pub fn is_unknown_type(&self) -> bool {
        self.message.starts_with(UNKNOWN_TYPE)
    }

    pub(super) fn in_file(file: &str, line: u32, message: impl Into<String>) -> Self {
        Self { file: file.to_owned(), line, path: String::new(), message: message.into() }
    }
}

/// `file:line: path: message`, which editors make a link of.
impl fmt::Display for AssetProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&*self.file, self.line) {
            ("", _) => {}
            (file, 0) => write!(f, "{file}: ")?,
            (file, line) => write!(f, "{file}:{line}: ")?,
        }
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

/// Why a load was refused: up to 100 problems, in order of file and line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AssetProblems {
    kind: ErrorKind,
    problems: Vec<AssetProblem>,
}

impl AssetProblems {
    pub(super) fn one(kind: ErrorKind, problem: AssetProblem) -> Self {
        Self { kind, problems: vec![problem] }
    }

    /// Fails unless there are none.
    pub(super) fn refuse(mut problems: Vec<AssetProblem>) -> Result<(), Self> {
        problems.sort();
        problems.dedup();
        problems.truncate(MAX_PROBLEMS);
        if problems.is_empty() { Ok(()) } else { Err(Self { kind: ErrorKind::Corrupt, problems }) }
    }

    /// There is at least one.
    pub fn as_slice(&self) -> &[AssetProblem] {
        &self.problems
    }
}

/// One line for each.
impl fmt::Display for AssetProblems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problems.iter().map(AssetProblem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for AssetProblems {}

impl From<AssetProblems> for Error {
    fn from(problems: AssetProblems) -> Self {
        Self::new(problems.kind, problems.to_string())
    }
}

impl From<Error> for AssetProblems {
    fn from(error: Error) -> Self {
        Self::one(error.kind(), AssetProblem::in_file("", 0, error.message()))
    }
}

/// Where a check or a compiler says what is wrong. Any problem refuses the load.
pub struct Problems<'a> {
    pub(super) assets: &'a Assets,
    pub(super) found: Vec<AssetProblem>,
}

impl<'a> Problems<'a> {
    /// The set that is being loaded, with what earlier compilers made of it.
    pub fn assets(&self) -> &'a Assets {
        self.assets
    }

    /// Reports a fault in an asset or nested object. `field` is the way from it to the value, such as
    /// `Steps[2].Delay`, or empty for the object itself.
    pub fn add(&mut self, object: AssetId, field: &str, message: impl fmt::Display) {
        if self.found.len() < MAX_PROBLEMS {
            self.found.push(self.assets.problem(object, field, message));
        }
    }

    /// Whether nothing has been reported.
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }
}
