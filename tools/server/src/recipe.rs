//! What a match's content is loaded from, and the changes that an admin can make to that.

use quarrel_host::{Bundle, Content, Error, Limits, Loader, Watcher, serving};

use crate::{Entry, Problem};

/// As many bundles as can be rolled back.
const MOST_BUNDLES: usize = 32;

#[derive(Clone)]
pub struct Recipe {
    loader: Loader,
    source: Source,
    /// They last until a rotation moves on.
    tunings: Vec<(String, String)>,
    /// The bundles of the match being played, oldest first.
    playing: Vec<Bundle>,
    /// Those of later matches, which each take the ones that fit.
    deployed: Vec<Bundle>,
}

#[derive(Clone)]
enum Source {
    /// Never empty. The first is being played.
    Rotation(Vec<Entry>),
    /// The packs that a replay names, as they now are.
    Replay(Content),
}

pub enum Change {
    Reload,
    Tune { path: String, value: String },
    Deploy { bundle: Vec<u8>, now: bool },
    RollBack { now: bool },
    Restart,
    Next,
}

impl Recipe {
    /// Every entry must load. The content is the first's.
    pub fn new(loader: Loader, entries: Vec<Entry>) -> Result<(Self, Content), Problem> {
        let recipe = Self::of(loader, Source::Rotation(entries));
        let contents: Result<Vec<_>, _> = recipe.turns().map(|turn| turn.load()).collect();
        Ok((recipe, contents?.swap_remove(0)))
    }

    pub fn stored(loader: Loader, content: Content) -> Self {
        Self::of(loader, Source::Replay(content))
    }

    fn of(loader: Loader, source: Source) -> Self {
        Self { loader, source, tunings: Vec::new(), playing: Vec::new(), deployed: Vec::new() }
    }

    pub fn scenario(&self) -> Option<&str> {
        self.entry().map(|entry| entry.scenario.as_str())
    }

    pub fn bundles(&self) -> &[Bundle] {
        &self.playing
    }

    pub fn load(&self) -> Result<Content, Error> {
        match &self.source {
            Source::Rotation(entries) => self.loader().load(&entries[0].scenario),
            Source::Replay(content) => self.loader().load_again(content),
        }
    }

    /// `None` if the content has no files.
    pub fn watcher(&self, running: &Content) -> Option<Watcher> {
        let watcher = match self.scenario() {
            Some(scenario) => Watcher::new(&self.loader(), scenario, running),
            None => Watcher::resumed(&self.loader(), running),
        };
        watcher.inspect_err(|error| tracing::debug!(%error, "not watching")).ok()
    }

    /// Makes a change, and loads the content that is to be played at once, if there is any.
    pub fn change(
        &mut self,
        change: Change,
        trusted: &[String],
    ) -> Result<Option<Content>, Problem> {
        match change {
            Change::Reload => {}
            Change::Tune { path, value } => {
                self.tunings.retain(|(earlier, _)| *earlier != path);
                self.tunings.push((path, value));
            }
            Change::Deploy { bundle, now } => {
                let bundle = Bundle::open(&bundle, &Limits::default())?;
                if !trusted.is_empty() {
                    bundle.check_signer(trusted)?;
                }
                self.deploy(bundle, now)?;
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
        let attempt = |mut turn: Self| {
            // What does not load without the bundle may yet load with it.
            _ = (!now).then(|| turn.load_what_fits());
            let before = turn.loader();
            turn.playing.push(bundle.clone());
            // Its dependencies are where the match finds them, which may be by way of the scenario.
            turn.load().map(|content| before.with_packs(serving::folders(&content)))
        };
        let others = || self.turns().skip(1).filter(|_| !now).find_map(|turn| attempt(turn).ok());
        let fitting = attempt(self.clone()).or_else(|error| others().ok_or(error))?;
        let tests = fitting.try_bundle(&bundle)?;
        tracing::info!(bundle = bundle.name(), version = bundle.version(), tests, now, "accepted");
        self.playing.extend(now.then(|| bundle.clone()));
        self.deployed.push(bundle);
        Ok(())
    }

    /// Goes to the next entry that loads.
    fn move_on(&mut self) -> Result<Content, Problem> {
        let mut problem = Problem::refused("there is nothing to play next");
        for mut turn in self.turns().skip(1).chain([self.clone()]).collect::<Vec<_>>() {
            match turn.load_what_fits() {
                Ok(content) => {
                    *self = turn;
                    return Ok(content);
                }
                Err(error) => {
                    tracing::error!(scenario = turn.scenario(), %error, "skipped");
                    problem = error.into();
                }
            }
        }
        Err(problem)
    }

    /// A rotation may hold several games, and a bundle is for one of them.
    fn load_what_fits(&mut self) -> Result<Content, Error> {
        self.playing = self.deployed.clone();
        let whole = self.load();
        if whole.is_ok() || self.deployed.is_empty() {
            return whole;
        }
        self.playing.clear();
        for bundle in self.deployed.clone() {
            self.playing.push(bundle);
            if self.load().is_err() {
                self.playing.pop();
            }
        }
        self.load()
    }

    /// Itself, and then as it would be at each later entry of its rotation.
    fn turns(&self) -> impl Iterator<Item = Self> {
        let entries = match &self.source {
            Source::Rotation(entries) => &entries[..],
            Source::Replay(_) => &[],
        };
        let later = (1..entries.len()).map(move |place| Self {
            source: Source::Rotation([&entries[place..], &entries[..place]].concat()),
            tunings: Vec::new(),
            ..self.clone()
        });
        [self.clone()].into_iter().chain(later)
    }

    fn entry(&self) -> Option<&Entry> {
        match &self.source {
            Source::Rotation(entries) => entries.first(),
            Source::Replay(_) => None,
        }
    }

    fn loader(&self) -> Loader {
        let mut loader = self.loader.clone();
        if let Some(entry) = self.entry() {
            loader = entry.lock.iter().fold(loader.with_packs(&entry.packs), Loader::with_lock);
            for setting in &entry.set {
                let (path, value) = setting.split_once('=').unwrap_or((setting, ""));
                loader = loader.with_setting(path, value);
            }
        }
        let loader = self.playing.iter().fold(loader, Loader::with_bundle);
        self.tunings.iter().fold(loader, |loader, (path, value)| loader.with_setting(path, value))
    }
}
