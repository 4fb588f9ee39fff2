//! experiment
use super::Encoding;
use crate::learn::Problem;
use crate::model::{Sign, Species};
use crate::sat::{Formula, Lit, knob};
use itertools::Itertools;

impl Encoding {
    pub fn add_paths(&self, problem: &Problem, formula: &mut Formula) {
        if knob("PATHS", 0) == 0 {
            return;
        }
        let n = self.used.len();
        let preds: Vec<Vec<(usize, usize)>> = (0..n)
            .map(|t| {
                problem.candidates.clauses[t]
                    .iter()
                    .flat_map(|&id| &problem.catalog[id].regulators)
                    .map(|r| (r.species.index(), (r.sign == Sign::Negative) as usize))
                    .unique()
                    .collect()
            })
            .collect();
        // feedback set, greedy
        let mut plan = Vec::new();
        for comp in &problem.candidates.components {
            let mut rest: Vec<usize> = comp.iter().map(|s| s.index()).collect();
            let (mut order, mut fvs) = (Vec::new(), Vec::new());
            while !rest.is_empty() {
                if let Some(at) = rest.iter().position(|&v| preds[v].iter().all(|p| !rest.contains(&p.0))) {
                    order.push(rest.remove(at));
                    continue;
                }
                let mut core = rest.clone();
                while let Some(at) =
                    core.iter().position(|&v| !core.iter().any(|&w| preds[w].iter().any(|p| p.0 == v)))
                {
                    core.remove(at);
                }
                let v = *core
                    .iter()
                    .max_by_key(|&&v| {
                        preds[v].iter().filter(|p| core.contains(&p.0)).count()
                            * core.iter().filter(|&&w| preds[w].iter().any(|p| p.0 == v)).count()
                    })
                    .unwrap();
                rest.retain(|&w| w != v);
                order.push(v);
                fvs.push(v);
            }
            if comp.len() > 1 && knob("V", 0) == 1 {
                eprintln!("scc {} fvs {}", comp.len(), fvs.len());
            }
            plan.push((order, fvs));
        }
        if plan.iter().all(|p| p.1.is_empty()) {
            return;
        }
        let reach = |formula: &mut Formula,
                     source: &dyn Fn(usize, usize) -> bool,
                     pass: &dyn Fn(usize, usize) -> Vec<Lit>| {
            let mut r = vec![[Lit::FALSE; 2]; n];
            for (order, fvs) in &plan {
                let mut memo = std::collections::HashMap::new();
                for _ in 0..=fvs.len().min(knob("D", 100) as usize) {
                    for &v in order {
                        for s in 0..2 {
                            let need = pass(v, s);
                            let ins = if source(v, s) {
                                vec![Lit::TRUE]
                            } else {
                                preds[v]
                                    .iter()
                                    .map(|&(u, neg)| r[u][s ^ neg])
                                    .filter(|&l| l != Lit::FALSE)
                                    .collect_vec()
                            };
                            if ins.is_empty() || need.contains(&Lit::FALSE) {
                                continue;
                            }
                            r[v][s] = *memo.entry((v, s, ins.clone())).or_insert_with(|| {
                                if knob("EQ", 0) == 1 {
                                    let any = formula.or(ins);
                                    return formula.and(need.iter().copied().chain([any]));
                                }
                                let x = formula.fresh().equals(knob("PH", 0) == 0);
                                need.iter().for_each(|&l| formula.add([!x, l]));
                                formula.add(ins.into_iter().chain([!x]));
                                x
                            });
                        }
                    }
                }
            }
            r
        };
        let conds = problem.fit.conditions();
        let want = |ro: usize, c: usize| {
            let cell = problem.fit.cells(ro)[c];
            cell.rss[1] < cell.rss[0]
        };
        let setup = problem.dataset.setup();
        let before = formula.variables();
        if knob("PATHS", 0) & 1 == 1 {
            let by_cue = setup
                .cues()
                .map(|cue| {
                    reach(
                        formula,
                        &|v, s| {
                            (problem.roles[v].stimulus == Some(cue) && s == 0)
                                || (problem.roles[v].inhibitor == Some(cue) && s == 1)
                        },
                        &|v, _| vec![self.used[v]],
                    )
                })
                .collect_vec();
            for (ro, sp) in problem.readouts.iter().enumerate() {
                let v = sp.index();
                for (c, d) in (0..conds.len())
                    .cartesian_product(0..conds.len())
                    .filter(|&(c, d)| want(ro, c) && !want(ro, d))
                {
                    let why = setup
                        .cues()
                        .filter(|&q| conds[c].has(q) != conds[d].has(q))
                        .map(|q| by_cue[q.index()][v][conds[d].has(q) as usize]);
                    formula.add(why.chain([!self.values[v][c], self.values[v][d]]));
                }
            }
        }
        if knob("PATHS", 0) & 2 == 2 {
            let diff = |c: usize, d: usize| {
                setup.cues().filter(|&q| conds[c].has(q) != conds[d].has(q)).collect_vec()
            };
            let mut kept: Vec<Vec<Vec<_>>> = vec![Vec::new(); problem.readouts.len()];
            let mut count = 0;
            for (c, d) in (0..conds.len())
                .flat_map(|c| (0..c).map(move |d| (c, d)))
                .sorted_by_key(|&(c, d)| diff(c, d).len())
            {
                let df = diff(c, d);
                let mut useful = false;
                for ro in 0..kept.len() {
                    if want(ro, c) != want(ro, d) && !problem.candidates.of(problem.readouts[ro]).is_empty() {
                        let on = if want(ro, c) { c } else { d };
                        let signed = df.iter().map(|&q| (q, conds[on].has(q))).collect_vec();
                        if !kept[ro].iter().any(|k| k.iter().all(|x| signed.contains(x))) {
                            kept[ro].push(signed);
                            useful = true;
                        }
                    }
                }
                if !useful {
                    continue;
                }
                count += 1;
                if count > knob("P", 20) {
                    continue;
                }
                let r = reach(
                    formula,
                    &|v, _| {
                        [problem.roles[v].stimulus, problem.roles[v].inhibitor]
                            .iter()
                            .flatten()
                            .any(|q| df.contains(q))
                    },
                    &|v, s| vec![self.values[v][c].equals(s == 0), self.values[v][d].equals(s == 1)],
                );
                for v in 0..n {
                    for s in 0..2 {
                        formula.add([
                            r[v][s],
                            self.values[v][c].equals(s != 0),
                            self.values[v][d].equals(s != 1),
                        ]);
                    }
                }
            }
            if knob("V", 0) == 1 {
                eprintln!("conds {} pairs {count}", conds.len());
            }
        }
        let _ = Species::new(0);
        if knob("V", 0) == 1 {
            eprintln!("path vars {}", formula.variables() - before);
        }
    }
}
