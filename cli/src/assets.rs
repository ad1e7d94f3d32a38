//! `tickstone assets`.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, Subcommand};
use tickstone::asset::{AssetProblem, AssetProblems, AssetTypes, Assets, TYPES_FILE_SUFFIX};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
    /// A file that describes the game's own types. By default, each *.types.json in or beside PATH
    #[arg(long, global = true, value_name = "FILE")]
    types: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum Action {
    /// Load asset files as a game would, and list what they hold
    Check {
        /// Files or folders, which make one set
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Print the JSON Schema of asset files, for editors
    Schema {
        /// The assets' folder, for its types files
        path: Option<PathBuf>,
    },
}

pub(crate) fn run(Arguments { action, types }: Arguments) -> Result<String> {
    match action {
        Action::Check { paths } => check(&read_types(types, &paths)?, &paths),
        Action::Schema { path: Some(path) } if !path.exists() => {
            Err(anyhow!("{} does not exist", path.display()))
        }
        Action::Schema { path } => Ok(read_types(types, path.as_slice())?.json_schema()?),
    }
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if path.is_file() && parent.as_os_str().is_empty() => Path::new("."),
        Some(parent) if path.is_file() => parent,
        _ => path,
    }
}

fn read_types(mut files: Vec<PathBuf>, paths: &[PathBuf]) -> Result<AssetTypes> {
    if files.is_empty() {
        for folder in paths.iter().filter(|path| path.is_dir() || path.is_file()).map(|path| folder_of(path))
        {
            for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
                let (path, name) =
                    entry.map(|it| (it.path(), it.file_name().to_string_lossy().to_lowercase()))?;
                files.extend((name.ends_with(TYPES_FILE_SUFFIX) && !name.starts_with('.')).then_some(path));
            }
        }
        files.sort();
    }
    let mut types = AssetTypes::new();
    for file in &files {
        let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        types.add_file(&file.to_string_lossy(), bytes).map_err(|problems| refusal(&problems, ""))?;
    }
    Ok(types)
}

/// Loads a folder or a file with the types files in or beside it.
pub(crate) fn load(path: PathBuf) -> Result<Assets> {
    let paths = [path];
    read_types(Vec::new(), &paths)?.load_paths(&paths).map_err(|problems| {
        let lacks_types = problems.as_slice().iter().any(AssetProblem::is_unknown_type);
        refusal(
            &problems,
            if lacks_types { "\nA game's own types come from a *.types.json beside its assets." } else { "" },
        )
    })
}

fn check(types: &AssetTypes, paths: &[PathBuf]) -> Result<String> {
    let problems = match types.load_paths(paths) {
        Ok(assets) => return listing(&assets),
        Err(problems) => problems,
    };
    match paths {
        [file] if file.is_file() && problems.as_slice().iter().all(may_need_other_files) => {
            let folder = folder_of(file);
            let with_folder = types.load_paths(&[folder, &folder.join(file.file_name().unwrap_or_default())]);
            let advice = "\nIf other files hold these assets, check the folder that has them all.";
            let assets = with_folder.map_err(|_| refusal(&problems, advice))?;
            Ok(format!(
                "{} refers to other files, so its folder was loaded too\n{}",
                file.display(),
                listing(&assets)?
            ))
        }
        _ if problems.as_slice().iter().any(AssetProblem::is_unknown_type) => {
            Err(refusal(&problems, "\nA game's own types come from a types file; see --types."))
        }
        _ => Err(refusal(&problems, "")),
    }
}

fn may_need_other_files(problem: &AssetProblem) -> bool {
    problem.is_dangling_reference() || problem.to_string().contains("no AttributeSet has the attribute")
}

/// Each problem starts a line, so that editors can link to it.
fn refusal(problems: &AssetProblems, advice: &str) -> anyhow::Error {
    anyhow!("{}\n{problems}{advice}", counted(problems.as_slice().len(), "problem"))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn listing(assets: &Assets) -> Result<String> {
    ensure!(assets.file_count() > 0, "there is no .json or .jsonc file to check");
    let mut rows: Vec<_> = assets.iter().collect();
    rows.sort_by_key(|asset| (asset.type_name(), asset.name()));
    let kinds = rows.iter().map(|asset| asset.type_name().chars().count()).max().unwrap_or(0);
    let names = rows.iter().map(|asset| asset.name().chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for asset in &rows {
        let (kind, name, guid) = (asset.type_name(), asset.name(), asset.id().0);
        writeln!(text, "{kind:kinds$}  {name:names$}  {guid:>20}  {}:{}", asset.file(), asset.line())?;
    }
    let (count, files) = (counted(rows.len(), "asset"), counted(assets.file_count(), "file"));
    Ok(format!("{text}{count} in {files}, with the hash {:016x}", assets.hash()))
}
