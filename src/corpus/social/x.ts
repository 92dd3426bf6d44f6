/** X: a tweet of API v1.1, of API v2 or of an archive. */
import { filtered } from '../post.js';
import { type Fields, fieldsOf, firstText, isFields, isTrue, recordsOf } from '../row.js';
import type { SocialInput } from './social-post.js';

const X_ONLY = ['extended_tweet', 'edit_history_tweet_ids', 'referenced_tweets', 'note_tweet', 'noteTweetId'];
const WEIBO_ONLY = ['idstr', 'mid', 'visible'];
const ENDS_CUT = /…(?: https:\/\/t\.co\/\w+){0,2}$/;
/** A long post is cut a little under 280 characters, of which a Chinese one counts for two. */
const NEARLY_FULL = 260;

function deletedIdOf(fields: Fields): unknown {
  return isFields(fields.delete) ? fieldsOf(fields.delete.status).id_str : undefined;
}

export function isTweet(fields: Fields): boolean {
  if (X_ONLY.some((name) => name in fields) || deletedIdOf(fields) !== undefined) return true;
  return (
    'id_str' in fields &&
    typeof (fields.full_text ?? fields.text) === 'string' &&
    !WEIBO_ONLY.some((name) => name in fields)
  );
}

/**
 * A v2 response keeps authors and retweeted tweets apart, in `includes`. Gives the way to put them into a tweet, where
 * twarc's `flatten` puts them, or undefined if this is no v2 response.
 */
export function includesOf({ includes, meta }: Fields): ((tweet: Fields) => Fields) | undefined {
  if (!isFields(includes) && fieldsOf(meta).newest_id === undefined) return undefined;
  const byId = (list: unknown): Map<unknown, Fields> => new Map(recordsOf(list).map((each) => [each.id, each]));
  const tweets = byId(fieldsOf(includes).tweets);
  const users = byId(fieldsOf(includes).users);
  const withAuthor = (tweet: Fields): Fields => ({ ...tweet, author: users.get(tweet.author_id) });
  return (tweet) => ({
    ...withAuthor(tweet),
    referenced_tweets: recordsOf(tweet.referenced_tweets).map((reference) =>
      withAuthor({ ...tweets.get(reference.id), ...reference }),
    ),
  });
}

function idOf(tweet: Fields): unknown {
  return tweet.id_str ?? tweet.id ?? tweet.noteTweetId;
}

function userOf(tweet: Fields): Fields {
  return fieldsOf(tweet.user ?? tweet.author);
}

/** A table that was flattened from tweets has these paths as its columns' names. */
function isProtected(tweet: Fields): boolean {
  return [userOf(tweet).protected, tweet['user.protected'], tweet['author.protected']].some(isTrue);
}

/** Undefined if the record holds only the tweet's start, which may say the opposite of the whole. */
function wholeTextOf(tweet: Fields): string | undefined {
  const long = firstText(
    fieldsOf(tweet.note_tweet).text,
    fieldsOf(tweet.core).text,
    fieldsOf(tweet.extended_tweet).full_text,
    tweet['extended_tweet.full_text'],
  );
  if (long) return long;
  const text = firstText(tweet.full_text, tweet.text) ?? '';
  const weight = text.replace(/\p{sc=Han}/gu, '..').length;
  const mayBeCut = isTrue(tweet.truncated) || text.startsWith('RT @') || weight >= NEARLY_FULL;
  return mayBeCut && ENDS_CUT.test(text) ? undefined : text;
}

function retweetedBy(tweet: Fields): Fields | undefined {
  if (isFields(tweet.retweeted_status)) return tweet.retweeted_status;
  return recordsOf(tweet.referenced_tweets).find(({ type, text }) => type === 'retweeted' && typeof text === 'string');
}

export function tweetInput(tweet: Fields, spareId: string): SocialInput {
  const deleted = deletedIdOf(tweet);
  if (deleted !== undefined) return filtered(String(deleted), 'deleted');
  const id = String(idOf(tweet) ?? spareId).trim();
  const shown = retweetedBy(tweet) ?? tweet;
  if (isProtected(tweet) || isProtected(shown)) return filtered(id, 'not public');
  const text = wholeTextOf(shown);
  if (text === undefined) return filtered(id, 'cut short');
  // A note's id is not its tweet's.
  const tweetId = shown.id_str ?? shown.id;
  return {
    id,
    text,
    url: tweetId && `https://x.com/i/web/status/${tweetId}`,
    author: userOf(shown).screen_name ?? userOf(shown).username ?? shown.author_id,
    date: shown.created_at ?? shown.createdAt,
    parent: shown === tweet ? undefined : String(idOf(shown)),
  };
}
