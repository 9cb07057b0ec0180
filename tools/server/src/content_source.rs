//! What a match's content is loaded from, and the changes that an admin can make to that.

use std::sync::Arc;

use quarrel_host::{Bundle, Content, Error, Loader, Watcher, internal};

use crate::workbench::Unkept;
use crate::{Entry, Problem, shelf};

/// As many bundles as can be rolled back.
const MOST_BUNDLES: usize = 32;

#[derive(Clone)]
pub struct ContentSource {
    loader: Loader,
    origin: Origin,
    /// It lasts until a rotation moves on.
    unkept: Unkept,
    /// The bundles of the match being played, oldest first.
    playing: Vec<Bundle>,
    /// Those of later matches, which each take the ones that fit.
    deployed: Vec<Bundle>,
}

#[derive(Clone)]
enum Origin {
    /// Never empty. The first is being played.
    Rotation(Vec<Entry>),
    /// The packs that a replay names, as they now are.
    Replay(Content),
}

pub enum Change {
    Reload,
    Deploy { bundle: Arc<[u8]>, now: bool },
    RollBack { now: bool },
    Restart,
    Next,
}

impl ContentSource {
    /// Every entry must load, with those of the `deployed` bundles that fit it. The content is the
    /// first's.
    pub fn new(
        loader: Loader,
        entries: Vec<Entry>,
        deployed: Vec<Bundle>,
    ) -> Result<(Self, Content), Problem> {
        let mut source = Self { deployed, ..Self::of(loader, Origin::Rotation(entries)) };
        let content = source.load_what_fits()?;
        source.rotation().skip(1).try_for_each(|mut entry| entry.load_what_fits().map(drop))?;
        Ok((source, content))
    }

    pub fn stored(loader: Loader, content: Content) -> Self {
        Self::of(loader, Origin::Replay(content))
    }

    fn of(loader: Loader, origin: Origin) -> Self {
        Self {
            loader,
            origin,
            unkept: Unkept::default(),
            playing: Vec::new(),
            deployed: Vec::new(),
        }
    }

    pub fn scenario(&self) -> Option<&str> {
        self.entry().map(|entry| entry.scenario.as_str())
    }

    pub fn unkept(&self) -> &Unkept {
        &self.unkept
    }

    /// The same, with other changes laid over its files.
    pub fn with_unkept(&self, unkept: Unkept) -> Self {
        Self { unkept, ..self.clone() }
    }

    pub fn bundles(&self) -> &[Bundle] {
        &self.playing
    }

    /// How many bundles are on, whether or not they fit the match being played.
    pub fn deployed(&self) -> usize {
        self.deployed.len()
    }

    pub fn load(&self) -> Result<Content, Error> {
        match &self.origin {
            Origin::Rotation(entries) => self.loader().load(&entries[0].scenario),
            Origin::Replay(content) => self.loader().load_again(content),
        }
    }

    /// `None` if the content has no files.
    pub fn watcher(&self, running: &Content) -> Option<Watcher> {
        let watcher = match self.scenario() {
            Some(scenario) => Watcher::new(&self.loader(), scenario, running),
            None => Watcher::resumed(&self.loader(), running),
        };
        watcher.inspect_err(|error| tracing::info!("not watching: {error}")).ok()
    }

    /// Makes a change, and loads the content that is to be played at once, if there is any.
    pub fn change(
        &mut self,
        change: Change,
        trusted: &[String],
    ) -> Result<Option<Content>, Problem> {
        match change {
            Change::Reload => {}
            Change::Deploy { bundle, now } => {
                self.deploy(shelf::accept(&bundle, trusted)?, now)?;
                if !now {
                    return Ok(None);
                }
            }
            Change::RollBack { now } => {
                let last = self.deployed.pop();
                last.ok_or_else(|| Problem::refused("no bundle has been put on"))?;
                return Ok(now.then(|| self.load_what_fits()).transpose()?);
            }
            Change::Restart => return Ok(Some(self.load_what_fits()?)),
            Change::Next => return self.move_on().map(Some),
        }
        Ok(Some(self.load()?))
    }

    fn deploy(&mut self, bundle: Bundle, now: bool) -> Result<(), Problem> {
        if self.deployed.len() >= MOST_BUNDLES {
            let help = "roll some back, or list them in the configuration and restart";
            return Err(Problem::refused(format!("{MOST_BUNDLES} bundles are on already; {help}")));
        }
        let attempt = |mut entry: Self| {
            // What does not load without the bundle may yet load with it.
            if !now {
                _ = entry.load_what_fits();
            }
            let before = entry.loader();
            entry.playing.push(bundle.clone());
            // Its dependencies are where the match finds them, which may be by way of the scenario.
            entry.load().map(|content| before.with_packs(internal::pack_folders(&content)))
        };
        let in_later_entry =
            || self.rotation().skip(1).filter(|_| !now).find_map(|entry| attempt(entry).ok());
        let fitting = attempt(self.clone()).or_else(|error| in_later_entry().ok_or(error))?;
        let tests = fitting.try_bundle(&bundle)?;
        tracing::info!(bundle = bundle.name(), version = bundle.version(), tests, now, "accepted");
        self.playing.extend(now.then(|| bundle.clone()));
        self.deployed.push(bundle);
        Ok(())
    }

    /// Goes to the next entry that loads.
    fn move_on(&mut self) -> Result<Content, Problem> {
        let mut problem = Problem::refused("there is nothing to play next");
        for mut entry in self.rotation().skip(1).chain([self.clone()]).collect::<Vec<_>>() {
            match entry.load_what_fits() {
                Ok(content) => {
                    *self = entry;
                    return Ok(content);
                }
                Err(error) => {
                    tracing::error!(scenario = entry.scenario(), %error, "skipped");
                    problem = error.into();
                }
            }
        }
        Err(problem)
    }

    /// Loads with those of the deployed bundles that fit, since a rotation may hold several games
    /// and a bundle is for one of them.
    fn load_what_fits(&mut self) -> Result<Content, Error> {
        self.playing = self.deployed.clone();
        let whole = self.load();
        if whole.is_ok() || self.deployed.is_empty() {
            return whole;
        }
        self.playing.clear();
        for bundle in self.deployed.clone() {
            self.playing.push(bundle);
            if self.load().is_err()
                && let Some(unfit) = self.playing.pop()
            {
                tracing::info!(bundle = unfit.name(), scenario = self.scenario(), "does not fit");
            }
        }
        self.load()
    }

    /// Itself, and then as it would be at each later entry of its rotation.
    fn rotation(&self) -> impl Iterator<Item = Self> {
        let entries = match &self.origin {
            Origin::Rotation(entries) => &entries[..],
            Origin::Replay(_) => &[],
        };
        let later = (1..entries.len()).map(move |place| Self {
            origin: Origin::Rotation([&entries[place..], &entries[..place]].concat()),
            unkept: Unkept::default(),
            ..self.clone()
        });
        [self.clone()].into_iter().chain(later)
    }

    fn entry(&self) -> Option<&Entry> {
        match &self.origin {
            Origin::Rotation(entries) => entries.first(),
            Origin::Replay(_) => None,
        }
    }

    pub fn loader(&self) -> Loader {
        let mut loader = self.loader.clone();
        if let Some(entry) = self.entry() {
            loader = entry.lock.iter().fold(loader.with_packs(&entry.packs), Loader::with_lock);
            for setting in &entry.set {
                let (path, value) = setting.split_once('=').unwrap_or((setting, ""));
                loader = loader.with_setting(path, value);
            }
        }
        let loader = self.playing.iter().fold(loader, Loader::with_bundle);
        self.unkept
            .settings()
            .fold(loader, |loader, (path, value)| loader.with_setting(path, value))
    }
}
