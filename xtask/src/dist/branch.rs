//! Commits a set of files to one branch of a git repository, and touches no work tree, index or other branch.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Bundle;
use crate::process::CommandExt;

/// Git sets these for its hooks, and they would turn a command to another repository.
const REDIRECTS: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

pub(crate) fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    for name in REDIRECTS {
        command.env_remove(name);
    }
    command.arg("-C").arg(folder);
    command
}

/// Makes a bare repository, with an author of its own, for a check to commit to.
pub(crate) fn create_scratch_repository(folder: &Path) -> Result<()> {
    crate::workspace::reset_folder(folder)?;
    git(folder).args(["init", "--quiet", "--bare", "--initial-branch=main"]).read()?;
    for setting in [["user.name", "xtask"], ["user.email", "xtask@example.invalid"]] {
        git(folder).arg("config").args(setting).read()?;
    }
    Ok(())
}

pub(crate) struct Branch {
    repository: PathBuf,
    name: &'static str,
}

impl Branch {
    /// The branch need not exist yet.
    pub(crate) fn open(repository: &Path, name: &'static str) -> Result<Self> {
        let (branch, shown) = (Self { repository: repository.to_owned(), name }, repository.display());
        let inner = branch.git(&["rev-parse", "--show-prefix"]);
        let inner = inner.with_context(|| format!("{shown} is not the folder of a git repository"))?;
        ensure!(
            inner.is_empty(),
            "{shown} is a folder inside a git repository; name the repository's own folder"
        );
        branch
            .git(&["var", "GIT_AUTHOR_IDENT"])
            .with_context(|| format!("git knows no author for {shown}"))?;
        branch.ensure_not_checked_out()?;
        Ok(branch)
    }

    /// Makes the branch hold exactly these files. Returns the new commit, or nothing if it held them already.
    pub(crate) fn commit(&self, files: &Bundle, message: &str) -> Result<Option<String>> {
        let tree = self.write_tree(files)?;
        let old = self.resolve(&self.reference());
        // In a fresh clone the history goes on from the remote's, so that it can be pushed.
        let parent = old.clone().or_else(|| self.resolve(&format!("refs/remotes/origin/{}", self.name)));
        let same =
            parent.clone().filter(|it| self.resolve(&format!("{it}^{{tree}}")).as_ref() == Some(&tree));
        let commit = match &same {
            Some(parent) => parent.clone(),
            None => {
                let mut arguments = vec!["commit-tree", &tree, "-m", message];
                arguments.extend(parent.iter().flat_map(|parent| ["-p", parent]));
                self.git(&arguments)?
            }
        };
        self.ensure_not_checked_out()?;
        // Given the old value, git refuses if the branch has moved meanwhile.
        self.git(&["update-ref", "-m", message, &self.reference(), &commit, &old.unwrap_or_default()])?;
        Ok(same.is_none().then_some(commit))
    }

    /// Stores the files as they are, whatever the repository ignores, converts or filters.
    fn write_tree(&self, files: &Bundle) -> Result<String> {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path().join("files");
        files.write_folder(&folder)?;
        let paths: String =
            files.files().map(|(path, _)| format!("{}\n", folder.join(path).display())).collect();
        let blobs = git(&self.repository)
            .args(["hash-object", "-w", "--no-filters", "--stdin-paths"])
            .read_after(&paths)?;

        let with_own_index = || {
            let mut command = git(&self.repository);
            command.env("GIT_INDEX_FILE", scratch.path().join("index")).args(["-c", "core.splitIndex=false"]);
            command
        };
        let entries =
            blobs.lines().zip(files.files()).map(|(blob, (path, _))| format!("100644 {blob}\t{path}\0"));
        with_own_index()
            .args(["update-index", "-z", "--index-info"])
            .read_after(&entries.collect::<String>())?;
        Ok(with_own_index().arg("write-tree").read()?.trim().to_owned())
    }

    /// Moving such a branch would leave its work tree looking as if the commit had been undone.
    fn ensure_not_checked_out(&self) -> Result<()> {
        let line = format!("branch {}", self.reference());
        let is_out = self.git(&["worktree", "list", "--porcelain"])?.lines().any(|it| it == line);
        ensure!(!is_out, "{self} is checked out; switch to another branch first");
        Ok(())
    }

    fn reference(&self) -> String {
        format!("refs/heads/{}", self.name)
    }

    fn resolve(&self, revision: &str) -> Option<String> {
        self.git(&["rev-parse", "--verify", "--quiet", revision]).ok()
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        Ok(git(&self.repository).args(arguments).read()?.trim().to_owned())
    }
}

impl fmt::Display for Branch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the branch `{}` of {}", self.name, self.repository.display())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn run(folder: &Path, line: &str) -> String {
        git(folder).args(line.split(' ')).read().unwrap()
    }

    /// A clone of a repository whose `main` ignores libraries and converts line ends.
    fn clone_in(parent: &Path, published: Option<&Bundle>) -> PathBuf {
        let origin = parent.join("origin");
        create_scratch_repository(&origin).unwrap();
        let main =
            Bundle::of(&[(".gitignore", "*.dll\n"), (".gitattributes", "* text\n"), ("src/a", "one\n")]);
        Branch::open(&origin, "main").unwrap().commit(&main, "First").unwrap();
        if let Some(files) = published {
            Branch::open(&origin, "upm").unwrap().commit(files, "Published").unwrap();
        }
        run(parent, "clone --quiet -c user.name=A -c user.email=a@example.invalid origin clone");
        parent.join("clone")
    }

    #[test]
    fn releases_pile_up_on_the_branch_and_work_in_progress_is_untouched() {
        let scratch = tempfile::tempdir().unwrap();
        let clone = clone_in(scratch.path(), None);
        fs::write(clone.join("src/a"), "staged\n").unwrap();
        run(&clone, "add src/a");
        fs::write(clone.join("src/a"), "unstaged\n").unwrap();
        fs::write(clone.join("untracked"), "").unwrap();
        let state =
            || ["status --short --branch", "diff", "diff --cached", "log main"].map(|it| run(&clone, it));
        let before = state();

        let branch = Branch::open(&clone, "upm").unwrap();
        assert!(branch.commit(&Bundle::of(&[("old", "")]), "One").unwrap().is_some());
        let second = Bundle::of(&[("Plugins/x.dll", "a\r\n"), ("Third Party.md", "")]);
        assert!(branch.commit(&second, "Two").unwrap().is_some());
        assert_eq!(branch.commit(&second, "Again").unwrap(), None);

        assert_eq!(run(&clone, "log --format=%s upm"), "Two\nOne\n");
        assert_eq!(run(&clone, "ls-tree -r --name-only upm"), "Plugins/x.dll\nThird Party.md\n");
        assert_eq!(run(&clone, "cat-file blob upm:Plugins/x.dll"), "a\r\n");
        assert_eq!(state(), before);
    }

    #[test]
    fn a_fresh_clone_continues_the_published_branch() {
        let scratch = tempfile::tempdir().unwrap();
        let clone = clone_in(scratch.path(), Some(&Bundle::of(&[("a", "1")])));
        Branch::open(&clone, "upm").unwrap().commit(&Bundle::of(&[("a", "2")]), "Next").unwrap();
        assert_eq!(run(&clone, "log --format=%s refs/heads/upm"), "Next\nPublished\n");
    }

    #[test]
    fn a_wrong_folder_and_a_checked_out_branch_are_refused() {
        let scratch = tempfile::tempdir().unwrap();
        let clone = clone_in(scratch.path(), None);
        let refusal = |folder: &Path| Branch::open(folder, "upm").err().unwrap().to_string();
        assert!(refusal(&scratch.path().join("absent")).ends_with("is not the folder of a git repository"));
        assert!(refusal(&clone.join("src")).contains("is a folder inside a git repository"));
        run(&clone, "worktree add --quiet -b upm ../beside");
        assert!(refusal(&clone).ends_with("is checked out; switch to another branch first"));
    }
}
