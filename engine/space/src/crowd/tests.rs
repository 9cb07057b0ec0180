//! Throngs in the open.

use super::pairs::PairFinder;
use super::{Custom, Manner, Member, Surroundings, Throng};
use crate::Vec2;

struct Open;

impl Surroundings for Open {
    fn knows(&self, _: usize, _: usize) -> bool {
        true
    }

    fn each_wall(&mut self, _: usize, _: &Member, _: f64, _: impl FnMut(Vec2, f64)) {}

    fn slide(&mut self, _: usize, member: &Member, by: Vec2) -> Vec2 {
        (member.at + by).point().into()
    }
}

fn member(x: f64, y: f64, manner: Manner, wish: Vec2, mass: Option<f64>) -> Member {
    let (at, reach, lightness) =
        (Vec2::new(x, y), wish.length().max(0.5), mass.map_or(0.0, f64::recip));
    Member {
        at,
        radius: 0.5,
        manner,
        wish,
        reach,
        distance_left: f64::MAX,
        lightness,
        ..Member::default()
    }
}

fn step(members: &[Member]) -> Vec<Vec2> {
    let mut throng = Throng { members: members.to_vec(), ..Throng::default() };
    throng.steer(Custom::from_bits(0), &Open);
    throng.settle(&mut Open);
    throng.outcomes().iter().map(|it| it.to).collect()
}

fn draws(mut state: u64) -> impl FnMut(f64) -> f64 {
    move |most| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f64 / f64::from(1 << 24) * most
    }
}

#[test]
fn a_push_is_shared_by_mass() {
    // It has 0.2 m to go before they touch, and wants 0.4 more.
    let ends = |own, other| {
        let driver = member(10.0, 10.0, Manner::Driving, Vec2::new(0.6, 0.0), own);
        let to = step(&[driver, member(11.2, 10.0, Manner::Standing, Vec2::default(), other)]);
        [to[0].x, to[1].x].map(|x| (x * 100.0).round() / 100.0)
    };
    assert_eq!(ends(Some(3.0), Some(1.0)), [10.5, 11.5]);
    assert_eq!(ends(Some(1.0), Some(3.0)), [10.3, 11.3]);
    assert_eq!(ends(None, Some(1.0)), [10.6, 11.6]);
    assert_eq!(ends(Some(9.0), None), [10.2, 11.2]);
}

#[test]
fn two_that_drive_at_each_other_meet_halfway_at_any_speed() {
    let driver = |x, by| member(x, 10.0, Manner::Driving, Vec2::new(by, 0.0), None);
    let to = step(&[driver(100.0, 80.0), driver(120.0, -80.0)]);
    assert!((to[0].x - 109.5).abs() < 0.002 && (to[1].x - 110.5).abs() < 0.002, "{to:?}");
}

#[test]
fn a_crush_never_overlaps_and_its_order_changes_nothing() {
    let mut draw = draws(3);
    let mut members = Vec::from_iter((0..100).map(|n| {
        let manner = [Manner::Travelling, Manner::Travelling, Manner::Driving][n % 3];
        let mass = (n % 4 > 0).then(|| 1.0 + draw(20.0));
        member(
            40.0 + (n % 10) as f64 * 1.25,
            40.0 + (n / 10) as f64 * 1.25,
            manner,
            Vec2::default(),
            mass,
        )
    }));
    for _ in 0..40 {
        for it in &mut members {
            it.wish = (Vec2::new(45.0 + draw(2.0), 45.0 + draw(2.0)) - it.at).at_most(0.4);
        }
        let (ends, backward) = (step(&members), Vec::from_iter(members.iter().rev().copied()));
        assert!(step(&backward).iter().rev().eq(&ends));
        for (place, a) in ends.iter().enumerate() {
            assert!(ends[..place].iter().all(|b| (*a - *b).dot(*a - *b) >= 1.0));
        }
        members.iter_mut().zip(ends).for_each(|(it, to)| it.at = to);
    }
}

#[test]
fn every_overlapping_pair_is_found_once_whatever_the_sizes() {
    let mut draw = draws(5);
    let size = |n: usize| [0.05, 0.4, 0.7, 3.0, 40.0][(n % 61).min(n % 9).min(n % 5)];
    let circles = Vec::from_iter(
        (0..400).map(|n| (Vec2::new(draw(60.0), draw(60.0)).point().into(), size(n))),
    );
    let mut found = Vec::new();
    PairFinder::default()
        .each_pair(circles.iter().copied(), usize::MAX, |a, b| found.push((a.min(b), a.max(b))));
    found.sort_unstable();
    let overlap = |&(a, b): &(usize, usize)| {
        let ((own, near), (other, far)): ((Vec2, f64), (Vec2, f64)) = (circles[a], circles[b]);
        (own - other).length() < near + far
    };
    assert_eq!(
        found,
        Vec::from_iter((0..400).flat_map(|a| (a + 1..400).map(move |b| (a, b))).filter(overlap))
    );
}

#[test]
fn thousands_that_could_all_meet_in_one_tick_are_refused() {
    let rush = |n: u32| {
        member(
            f64::from(n % 60) * 2.0,
            f64::from(n / 60) * 2.0,
            Manner::Driving,
            Vec2::new(900.0, 0.0),
            None,
        )
    };
    let steer = |count| {
        Throng { members: (0..count).map(rush).collect(), ..Throng::default() }
            .steer(Custom::from_bits(0), &Open)
    };
    assert_eq!([steer(100), steer(3000)], [Some(100 * 99 / 2), None]);
}
