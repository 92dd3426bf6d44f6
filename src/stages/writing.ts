/** How `generate` comes by a post's headline: with a checker it chooses, retries or withholds; without, it takes the best. */
import type { Checker } from '../models/checker/checker.js';
import type { Alternative, Attempt, Generator, Request } from '../models/generator.js';
import { ownTitle, quotedHeadlines } from '../text/rules/quotes.js';
import { bannedWord } from '../text/style.js';
import { Choice, type Offer, type Standard } from './choice.js';

/** How many of a search's headlines are judged, how much wider the second search is, and its least beam. */
const CANDIDATES = 3;
const WIDER = 2;
const LEAST_WIDE = 4;

export interface Assignment extends Omit<Request, 'count' | 'keep'> {
  standard: Standard;
  /** An approved headline's form, filled from this post. If it passes, it is taken before any other. */
  filled?: Alternative;
}

export interface Decision extends Pick<Attempt, 'gate'> {
  /** If it is not `passed`, it is only a suggestion. */
  best: Alternative;
  passed: boolean;
  alternatives: Alternative[];
  /** Whether it is the post's opening words, for want of any other. */
  fallback: boolean;
}

export async function writeUnchecked(assignments: readonly Assignment[], generator: Generator): Promise<Decision[]> {
  const attempts = await generator.write(
    assignments.map((each) => {
      const { alternatives, banned } = each.standard;
      return { ...each, count: 1 + alternatives + (banned.length > 0 ? CANDIDATES : 0) };
    }),
  );
  return attempts.map(({ candidates, lead, gate }, i) => {
    const { standard, filled } = assignments[i];
    const { language, banned, alternatives, maxLength } = standard;
    const own = lead === undefined ? candidates : [{ headline: lead, confidence: 0 }];
    const fits = filled && filled.headline.length <= maxLength;
    const all = fits ? [filled, ...own.filter(({ headline }) => headline !== filled.headline)] : own;
    const allowed = all.filter(({ headline }) => !bannedWord(headline, language, banned));
    const best = allowed[0] ?? all[0];
    return {
      best,
      passed: allowed.length > 0,
      alternatives: allowed.slice(1, 1 + alternatives),
      fallback: lead !== undefined && best !== filled,
      gate,
    };
  });
}

/** An approved form is tried first, then the post's own title, then the generator's headlines and the post's sentences, then a wider search. */
export async function writeChecked(
  assignments: readonly Assignment[],
  generator: Generator,
  checker: Checker,
  beam: number,
): Promise<Decision[]> {
  const posts = assignments.map((assignment) => ({
    assignment,
    choice: new Choice(assignment.text, assignment.standard),
    first: undefined as Attempt | undefined,
  }));
  const choices = posts.map(({ choice }) => choice);
  // A remote generator gives no probabilities.
  const headlinesOf = ({ candidates }: Attempt, { standard: { pretrained } }: Assignment): Offer[] =>
    candidates.map(({ headline, confidence }) => ({
      headline,
      fluency: confidence > 0 ? { confidence, pretrained } : undefined,
    }));

  type Post = (typeof posts)[number];
  const passedForm = ({ assignment, choice }: Post): Alternative | undefined =>
    choice.passed.find(({ headline }) => headline === assignment.filled?.headline);
  const isSettled = (post: Post): boolean =>
    post.choice.settled || (passedForm(post) !== undefined && post.assignment.standard.alternatives === 0);

  for (const { assignment, choice } of posts) {
    if (assignment.filled) choice.offer([{ headline: assignment.filled.headline, form: true }]);
    const title = ownTitle(assignment.text, assignment.standard.language);
    if (title) choice.offer([{ headline: title }]);
  }
  await Choice.check(choices, checker);

  const open = posts.filter((post) => post.assignment.explain || !isSettled(post));
  const attempts = await generator.write(open.map(({ assignment }) => ({ ...assignment, count: CANDIDATES })));
  open.forEach((post, i) => {
    const { text, standard } = post.assignment;
    post.first = attempts[i];
    post.choice.offer([
      ...headlinesOf(attempts[i], post.assignment),
      ...quotedHeadlines(text, standard.language).map((headline) => ({ headline })),
    ]);
  });
  await Choice.check(choices, checker);

  // A wider search for runners-up must not change the headline.
  const chosen = posts.map((post) => passedForm(post) ?? post.choice.passed[0]);
  const short = posts.filter(({ assignment, choice }) => choice.passed.length <= assignment.standard.alternatives);
  const requests = short.map(({ assignment, choice }) => ({
    ...assignment,
    count: WIDER * CANDIDATES,
    keep: choice.lost,
  }));
  const retries = await generator.write(requests, Math.max(LEAST_WIDE, WIDER * beam));
  short.forEach(({ assignment, choice }, i) => choice.offer(headlinesOf(retries[i], assignment)));
  await Choice.check(choices, checker);

  return posts.map(({ assignment, choice, first }, i) => {
    const { passed, ranked } = choice;
    const refused = { headline: first?.lead ?? first?.candidates[0].headline ?? '', confidence: 0 };
    const best = chosen[i] ?? ranked[0] ?? refused;
    const alternatives = passed.filter((each) => each !== best).slice(0, assignment.standard.alternatives);
    return { best, passed: passed.length > 0, alternatives, fallback: false, gate: first?.gate };
  });
}
