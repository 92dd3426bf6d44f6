/** The English words that frame a claim. `CueLists` explains the notation. */
import type { CueLists } from '../../rules/cues.js';

const BE = String.raw`(?:\b(?:is|are|was|were|be|been|being|proved?|proven|seems?|remains?|as|rated|deemed|ruled|declared)|['’](?:s|re))(?: (?:\w+ly|all|also|now|just|later|since|then|in fact|pure|a|an|the|another|only))*(?: \w+)?`;
const IS = String.raw`${BE} `;
const CALLED = String.raw`(?:${BE}|\b(?:call|brand|label|describ|dismiss)\w{0,4}(?: \w+){1,3}) `;
const REPORT =
  '(?:reports?|claims?|rumou?rs?|story|stories|posts?|messages?|news|videos?|photos?|images?|pictures?|clips?|screenshots?|letters?|notices?|headlines?|articles?|quotes?|alerts?|texts?|emails?|memos?|footage|tweets?|statements?|information|flyers?|ads?|adverts?|documents?|press release|recordings?|audio|warnings?|announcements?)';
const SAYS =
  '(?:claim~|say~|said|alleg~|alleges?|suggest~|show~|stat(?:es?|ing)|warn~|announc(?:es?|ing)|assert~|insist~)';
const WORK =
  '(?:novel|novella|film|movie|thriller|drama|comedy|sitcom|episode|finale|soap|opera|musical|play|comic|cartoon|sketch|story|tale|fable|game|trailer|screenplay|script|sequel|series|book)';
/** A label: at the start or in brackets, and set off by a mark. */
const LABELLED = String.raw`(?:^|[\[(]|[.!?:] )`;
const MARK = String.raw` ?[:\])!.|–—-]| ?$`;
const CLAUSE_END = String.raw` ?(?:[.,;!]|$)`;
const ACTIVE = String.raw`\b(?:is|are|was|were|be|been|being) (?:\w+ly |now )?`;
const CALLED_OFF = `cancel~, scrap~, shelve~, abandon~, postpone~, call~ off, put off, withdraw~, withdrew, withdrawn, retract~,
  revoke~, rescind~, overturn~, quash~, annul~, veto~, reject~, block~, halt~, foil~, thwart~, avert~, prevent~, abort~,
  ditch~, vote~ down, turn~ down, struck down, strikes? down, thrown? out, threw out, throws out, suspend~, repeal~, defer~`;

export const CUES: CueLists = {
  debunk: {
    subject: `{${CALLED}}false, untrue, {${CALLED}}fake, {${IS}}faked, {${CALLED}}hoax(?:es)?, {${CALLED}}myths?, {${IS}}scams?,
      baseless, groundless, unfounded, {${CALLED}}bogus, {${CALLED}}fabricat(?:ed|ions?), {${CALLED}}nonsense, {${CALLED}}rubbish,
      {${IS}}made[ -]up{! of}, {${IS}}invented{! by| in}, {${IS}}doctored, {${IS}}forged, {${IS}}forgery, {${IS}}staged{${CLAUSE_END}},
      photoshopped, {${IS}}deepfakes?, {${IS}}(?:digitally )?(?:altered|manipulated), {${IS}}AI[- ](?:generated|made),
      (?:generated|made|created) (?:by|with|using) (?:AI|artificial intelligence), {${IS}}misleading, {${IS}}incorrect,
      {${IS}}inaccurate, {${IS}}wrong{${CLAUSE_END}| and}, {${IS}}mistaken{! for}, {${IS}}erroneous, {${CALLED}}lies?{${CLAUSE_END}},
      {${IS}}(?:mis|dis)information, {${IS}}misunderstanding, {${IS}}(?:mistake|error|typo|glitch){${CLAUSE_END}}, {${IS}}debunked,
      {${IS}}disproved, {${IS}}disproven, {${IS}}discredited, {${IS}}refuted, {${IS}}retracted, {${IS}}fiction, {${IS}}fantasy,
      {${IS}}phishing, {${IS}}fraudulent, {${IS}}miscaptioned, {${IS}}mislabel~, {${IS}}urban legend, false alarm,
      (?:not|\\w+n['’]t) (?:true|real|genuine|correct|accurate|the case|happening|authentic|so(?=\\.)),
      (?:never|not|\\w+n['’]t) (?:actually |really )?(?:happen(?:ed)?|took place|take place|exists?|existed){${CLAUSE_END}},
      no (?:truth|basis|foundation|substance), without (?:any )?(?:foundation|basis|merit), out of context, (?:sent|issued|published|posted) (?:in error|by mistake),
      no such{ \\w}, nothing of the (?:sort|kind), none of (?:it|this|that), {\\b(?:it|he|she|they|there) (?:did|does|do|has|have|is|was|were|are|will) }not{${CLAUSE_END}},
      {\\b(?:it|he|she|they|there|you) }(?:did|does|do|has|have|is|was|were|are|wo|ca)n['’]t{${CLAUSE_END}}, {\\bit['’]s }not{${CLAUSE_END}},
      {[.?!] }(?:no|nope|wrong|false|not quite|not really|not exactly|not so fast){[.!]}, {\\? }no{,},
      {\\b${REPORT}\\b[^.]{0,80} (?:is|was|are|were) (?:\\w+ly )?(?:\\w+ years )?}old, (?:actually|dates?|dated) (?:back to|from){ (?:19|20)\\d\\d},
      {(?:\\b(?:it|video|photo|clip|footage|image|picture)(?: is| was|['’]s) )(?:\\w+ly )?}(?:filmed in|taken in|shot in|from){ (?:19|20)\\d\\d},
      {${IS}}smears?, {${IS}}con (?:artists|trick), wide of the mark, out of date, (?:not |un)substantiated, {\\b(?:s?he|they|I|we) }never said{ (?:it|that|this|so)}, (?:not|\\w+n['’]t) correspond,
      {\\b(?:comes?|came|sent|written|work) (?:from|by|of) }(?:scammers|fraudsters|hackers|trolls|pranksters|impost[eo]rs), by mistake, in error, {\\b(?:our|my) }(?:mistake|error), recant~,
      turn~ out{ to be (?:an?|just|only|nothing) }, actually{ (?:an?|just|only) }, or so{ (?:\\w+ ){1,2}(?:thought|said|claim)}, {\\bfound }nothing, {${IS}}never (?:said|made|issued|sent)`,
    rest: `(?:false|fake|bogus|fabricated|forged|doctored|misleading|baseless|unfounded|hoax|scam|phishing|spoof|erroneous|incorrect|fraudulent|edited|AI-generated){(?: \\w+)? ${REPORT}\\b},
      falsely, wrongly, mistakenly, erroneously, incorrectly, debunk~, disprove~, myth{ that}, misconception, (?:not|\\w+n['’]t) true{ that},
      (?:false|untrue){ that}, no truth{ (?:to|in)}, (?:no|little|zero) (?:\\w+ )?(?:evidence|proof), lied{ (?:that|about|when)},
      pretend~, (?:faked|faking|fakes), {\\b(?:not|n['’]t) }(?:believe|fall for), ignore{ (?:the |any )?${REPORT}}, false alarm{ (?:of|over|about)},
      (?:grain|word|shred) of truth, not the case{ that}, invent~{ (?:an?|the) (?:story|claim|attack|quote)}, supposed{ (?:study|${REPORT})}, {^what [^.]{1,30}}took for, mistook, misidentif\\w+, misreport~, misquot\\w+, hoaxers?, scammers{ (?:are )?(?:claim|say|tell)\\w*}`,
    post: `{${LABELLED}(?:mostly |partly |rating: |verdict: )?}(?:false|fake(?: news)?|hoax(?: alert)?|myth(?: ?bust\\w+)?|debunk(?:ed)?|misleading|misinformation|disinformation|scam(?: alert)?|not true|untrue|retracted|pants on fire){${MARK}}`,
    keeps:
      'correction, corrects?, clarif\\w+, AI, mistake[sn]?, mistook, dreamed up, made up, invent~, trick~, fraudsters?, scammers?, false, fake, hoax, myth, scam, wrong, lies?, old, prank',
  },
  denial: {
    rest: `{!\\b(?:had|long|previously|initially|earlier|first|having) (?:\\w+ )?}deny~{! (?:\\w+ )?(?:bail|entry|access|permission|parole|a visa)}, denials?{ (?:of|that)}, refute~, rebut~, disavow~,
      (?:dismiss~|reject~|dispute~|quash~|scotch~|rubbish~|dispel~|contradict~|play~ down|downplay~|shot down|shoots down|laugh~ off|brush~ (?:off|aside)|push~ back (?:on|against)|knock~ down|pour~ cold water on){(?: [\\w'’]+){0,3} (?:${REPORT}|speculation|suggestions?|allegations?|accusations?|talk|idea|notion|fears|that|it|this|account)\\b}`,
    subject: `{${IS}}denied{${CLAUSE_END}| by}, {${IS}}disputed, {${CALLED}}(?:absurd|ridiculous|ludicrous|preposterous), {${IS}}dismissed{ (?:as|by)}`,
    keeps: `deny~, denials?, dismiss~, reject~, dispute~`,
  },
  negation: {
    word: `not{! (?:only|just|least)}, \\w+n['’]t, cannot, never, no{!\\.| (?:fewer|less|doubt)}, nor, neither, none, nobody, no one, nothing, without,
      no longer, yet to, unable, hardly, far from, instead of, rather than, fail~{ (?:to|in)}, failure{ to}, failed, decline~{ to [a-z]},
      (?:nearly|almost){! (?:[\\d$£€]|an? |all|half|every|one|two|three|four|five|six|seven|eight|nine|ten|twice|double|tripl|certain)}, narrowly{ (?:avoid|miss|escap)},
      (?:came|comes?) close{ to}, short of, stop~{ \\w+ing}, unsuccessful(?:ly)?, miss~ out, avoid~, escape~{ (?:being|a |jail|prison|injury|relegation)}, spared`,
    clause: `refuse~, refusal, rule~ out, acquit~, acquittal, clear~{(?: [\\w'’]+){0,5} of\\b}, exonerate~, not guilty, innocent{ of}, unlikely,
      no (?:plans?|intention|signs?|indication|link|need|risk|threat|reports?), vote~ against, decide~ against, rule~ against, oppose~,
      drop~{(?: [\\w'’]+){0,3} (?:charges?|plans?|case|bid|lawsuit|proposal|idea)\\b}, dismiss~{(?: [\\w'’]+){0,3} (?:charges?|case|lawsuit|suit)\\b},
      (?:stop~|bar~|ban~|save~|keep~|kept){(?: [\\w'’-]+){0,6} from \\w+ing}, back~ (?:out|away|down), pull~ out{ of}, (?:gave|gives?|given) up, walk~ (?:away|back),
      reverse~{(?: \\w+){0,2} (?:decision|plan|ruling|ban)}, U-turn, near[- ]miss, {!\\b(?:that|which) }(?:would|could|might) have,
      ${CALLED_OFF.replace(/([^,\s][^,]*)/g, `{!${ACTIVE}}$1`)},
      rebuff~, axe[sd], pull~{ the plug}, set aside, scrub~{ (?:the|an?|its) }, spurn~, snub~, disallow~, void~, overrule~, nix~, balk~{ at}, resist~, withh[eo]ld, vote~{ [\\d-]{3,7} against}, (?:came|comes?) within, (?:stop~|fell|falls?) short,
      (?:lost|loses?){ (?:\\w+ ){1,3}(?:to|against) }, survive~{ (?:an?|the) (?:[\\w-]+ ){0,2}(?:vote|bid|attempt|motion)}, no (?:further )?action, narrowly, dodge~, stave~ off, head~ off, fend~ off`,
    subject: `${CALLED_OFF.replace(/([^,\s][^,]*)/g, `{${ACTIVE}}$1`)}, {${ACTIVE}}(?:dropped|delayed|defeated|refused|ruled out|pushed back|put on hold|lifted|reversed),
      (?:fell|falls?|fallen) (?:through|apart), {\\b(?:talks|deal|bid|plan|attempt|merger|bill|motion)\\b[^.,]{0,80}}(?:failed|fails|collapsed){! to}, on hold, came to nothing,
      (?:not|\\w+n['’]t|no longer) (?:be )?(?:go|going) ahead, {\\b(?:is|are) (?:now )?}off{${CLAUSE_END}},
      (?:shelved|scrapped|cancell?ed|abandoned|vetoed|rejected|blocked|dropped|withdrew|refused|overturned){ (?:it|them|the (?:plan|idea|deal|proposal|request))\\b}, struck it down, (?:called|put) it off, {${ACTIVE}}(?:put back|put on ice|scrubbed|disallowed|voided|axed|mothballed|paused|frozen)`,
    keeps: `no, lack~, zero, free, clear~, drop~, dismiss~, delay~, stop~, end~, miss~, lose~, lost, bar~, against, halt, near, safe, fail~, failure, cancellation, rejection,
      un(?:hurt|harmed|injured|changed|affected|aware|related|paid|licensed|known|clear|safe|founded|proven|fit), survive~, negative`,
  },
  fiction: {
    post: `{(?<!not |n['’]t |no |\\bas )\\b(?:an?|the|this|emergency|fire|training|disaster|safety|evacuation|annual|shooter|earthquake|tsunami|['’]s) }drills?{! (?:bit|rig|hole|rap|music|sergeant)},
      {\\b(?:training|emergency|military|tabletop|planned|rescue|disaster|preparedness|response|terror|terrorism|an|annual|joint|mock) }exercises?{! (?:class|bike|routine|program|regime|in\\b)},
      {${LABELLED}}(?:exercise(?: only)?|drill|test(?: only)?|satire|satirical|parody|sarcasm|jokes?|joking|jk|(?:fan|flash|micro)? ?fiction|fanfic|spoilers?|simulation|hypothetical|what if|throwback(?: thursday)?|tbt|on this day|otd|from the archives?){${MARK}},
      {\\b(?:only|just|this is|it was|that was) a }test{${CLAUSE_END}}, april fools?, {\\b(?:just|only) }(?:kidding|joking), {[.!] }(?:kidding|jk), {${IS}}satire, satirical{ (?:\\w+ )?(?:site|website|account|outlet|article|page|piece|story|blog|magazine|post)},
      {${IS}}(?:parody|spoof|prank|joke|gag|wind-up|stunt|skit|rehearsal|re-?enactment|simulation|dream){${CLAUSE_END}| (?:by|that|from|for)}, parody{ account}, {\\b(?:that|this|it|such)(?: is| was|['’]s) (?:the|a) (?:\\w+ )?}(?:scenario|plot|premise|storyline|opening scene|script),
      {\\bI }woke up{${CLAUSE_END}}, thought experiment, war ?games?,
      {\\b(?:exam|test|quiz) }question, (?:video|board) game, virtual reality, only on paper, {\\b(?:their|its) (?:\\w+ly )?}exercise{${CLAUSE_END}}, {\\bbest }dream, alarm (?:went off|rang), {\\byears }ago today, film set, {\\bplay(?:ed|ing) by }(?:actors|volunteers)`,
    sentence: `simulate~, simulations?, mock{ \\w}, rehears(?:al|e|es|ed|ing), re-?enact\\w*, fictional, fictitious, imaginary, hypothetical(?:ly)?, role-?play~, {\\b(?:in|under) (?:[\\w'’-]+ ){1,4}}scenarios?,
      {(?:^|[.,] )in (?:[\\w'’-]+ ){1,5}}${WORK}{,| [^.,]{0,30},}, {\\bin (?:[\\w'’-]+ ){0,3}(?:new|latest|upcoming|debut|tonight['’]s|night['’]s|week['’]s) (?:\\w+ )?}${WORK}, {\\bin [^.]{1,40}, (?:the|a) (?:new )?(?:\\w+ )?}${WORK},
      {\\bin (?:my|his|her|a) }(?:dream|nightmare), jokingly, in jest, tongue[- ]in[- ]cheek, sarcastically, alternate (?:history|universe|timeline), legend{ (?:has it|says)}, {\\baccording to (?:the |local )?}(?:legend|folklore),
      {\\bin (?:[\\w'’-]+ ){1,6}}(?:advert|commercial|opening (?:pages|scenes?|chapter)|music video), {\\bin (?:[\\w'’-]+ ){1,4}}(?:pages|scenes?|chapter|plot){ of }, practi[cs]e~{ for}, on stage{,}, {\\bin (?:1[89]\\d\\d|20[01]\\d)\\b[^.]{0,9}|^}on this day`,
    rest: `joke~{ that| s?he| they| about}, quip~, (?:dream~|dreamt){ (?:that|s?he|I|they|we)\\b}, imagine~, {^}suppose, {^}picture{ this}, plays{ an? }, portray~, depict~, {\\b${WORK} (?:\\w+ )?}(?:follows|tells|about|in which),
      nightmare{ that}`,
    keeps: `practi[cs]e~, train(?:s|ing)(?= for), training, actors?, characters?, plot,
      drills?, exercises?, jokes?, prank, satir\\w+, dream~, scenario, model~, anniversary, years ago, ${WORK}`,
    word: `pos(?:e|es|ed|ing) as, impersonat\\w+, disguised as, masquerad\\w+, dressed as, fake, bogus, replica, lookalike`,
  },
  condition: {
    clause: `{!\\b(?:even|as|ask|asks|asked|see|know|unclear|sure|say) }if{! (?:you|any|needed|necessary|possible|so\\b)}, unless, provided{ that| it| they}, providing{ that}, (?:as|so) long as, on (?:the )?condition{! of anon}, {\\bin the }event{ (?:of|that)}, in case{! you},
      assuming, supposing, subject to, pending, contingent, conditional, depending, depends, only (?:when|once|after), barring, {(?:^|[.,] )}should{ (?:the|it|he|she|they)\\b}, {^}had{ (?:the|it|he|she|they)\\b}, {\\b(?:would|will)\\b[^.]{1,80} }(?:should|once){ (?:the|it|he|she|they)\\b},
      provided{ the| an? }, providing{ the}, {\\bjust }as soon as, {\\bstill }(?:needs?|requires?){ (?:\\w+ ){0,2}approval}`,
    keeps: 'would, must, needs?, when, until, win away',
    subject: `{\\bstill }(?:needs?|requires?|awaits?){ (?:\\w+ ){0,2}(?:approval|sign-off|clearance)}`,
  },
  rumour: {
    rest: `rumou?r(?:s|ed)?, speculation, speculate~, gossip, hearsay, whispers, word{ (?:is|has it|on|in)}, {(?:^|\\bI['’]m |\\bI |\\bwe['’]re )}(?:hearing|heard){ that| the| from}, purport~, conspiracy theor(?:y|ies|ists),
      {\\b(?:posts?|messages?|texts?|videos?|clips?|memes?|screenshots?|emails?|flyers?|photos?|images?|users|tweets?|letters?|notices?)(?: [\\w'’-]+){0,5} }claim~, viral{(?: \\w+){1,4} ${SAYS}}, {\\b(?:message|text|post|email|flyer|notice|sign|letter)s? }saying,
      {\\bonline }(?:claims?|reports), claims{ circulating| online}, {\\b(?:have|may have|might have) }(?:heard|seen|read){ that| ${REPORT}},
      {^}talk{ of}, {\\b(?:are|been) }(?:posting|saying|sharing){ that}, {\\bhave }heard, {(?<!what (?:the )?)\\b(?:callers?|accounts|leaflets?|chain \\w+) }(?:claim~|say~), {^}(?:reports|claims){ (?:that|of) }`,
    word: 'supposedly, purportedly, rumou?red, said to{ (?:be|have)}',
    sentence: `{\\b${REPORT}\\b[^.]{0,120}}(?:circulat(?:ing|ed|es)|doing the rounds|making the rounds|going a?round|shared widely|widely shared|spreading (?:on|online)), {\\b(?:according to|reads|says|claims) an? }viral, {, (?:[\\w'’]+ ){0,3}}rumou?rs?{ \\w+\\.},
      {\\baccording to }(?:unconfirmed|unverified|rumou?rs?|gossip), viral{ (?:story|post|message|claim)}`,
    post: `{${LABELLED}}(?:rumou?rs?|unconfirmed|unverified|claim){${MARK}| at this}, {\\b(?:only|just) a }rumou?r, {\\b(?:this|that|it|which|${REPORT}) (?:is|are|was|remains?) (?:still )?}(?:unconfirmed|unverified),
      (?:not|\\w+n['’]t) (?:yet )?(?:been able to |independently )?verif(?:y|ied){ (?:this|it|that|the)}`,
    keeps: 'reports?, reported(?:ly)?, claim~',
  },
  allegation: {
    word: 'alleged(?:ly)?, suspected, so-called, self-proclaimed',
    rest: `allege(?:s|d)?{ that| the| an? | s?he| they| it}, alleges?, alleging, allegations?, accuse~, accusations?, {!\\b(?:insurance|jobless|unemployment|benefit|asylum) }claim~{! (?:the |a |an |its |his |her |their |\\w+ )?(?:\\w+ )?(?:lives|life|title|victory|win|gold|prize|responsibility|crown|medal)},
      boast~{ that| s?he| it}, contend~{ that}, {\\b(?:lawsuit|suit|complaint|indictment|prosecutors?|plaintiffs?|critics|whistleblower) }(?:says?|said|argue~),
      boast~, brag~, tout~, maintains{ that}, insinuat\\w+, argu(?:ed|es|ing){ that}, {\\bto hear [^,]{1,40}}tell it`,
    clause: `charged{ with| over}, charges{ of| that}, on suspicion, suspected{ of}, indicted, on trial, sue~{(?: [\\w'’]+){0,5} (?:for|over)\\b}, blame~, (?:investigat~|investigate~|investigation|probe~|questioned|wanted){(?: [\\w'’]+){0,3} (?:for|over)\\b}`,
    sentence: `{, [^,]{1,90} }(?:alleges?|alleged|claims?|claimed|contends?|asserts?){\\.| in | on |$}, {\\baccording to (?:[\\w'’]+ ){1,3}}(?:lawsuit|complaint|indictment|allegations?),
      {\\baccording to (?:its|his|her|their) own }\\w+`,
    keeps: `arrest~, charge~, held, detain~, suspects?, suspicion, suit, trial, faces?, prosecutors?, inquiry, case, indict~, fine~, settle~, plead~,
      claim~, accuse~, allege~, sue~, lawsuit, blame~`,
  },
  doubt: {
    word: `could{! not|n['’]t}, may{ (?!\\d|and|to|in|at|the|after|when|as|with|on|said|says)[a-z]}, might, possibl[ey], potential(?:ly)?, perhaps, maybe, probabl[ey], likel(?:y|iest), apparent(?:ly)?, reportedly, seemingly, presumably,
      (?:appear~|seem~){ to}, (?:believed|thought|understood){ to}, feared, presumed, unconfirmed, unverified, unproven, would`,
    clause: `whether, {\\b(?:ask|asks|asked|see|know|unclear|sure|say|determine|check) }if, suspect~{ that| an? | the}, doubt~{ that| the| it}, fear~{! of}, worry~{ that| the}, concerns?{ that}, wonder~, {!(?:not|n['’]t|hardly) }believe~{! to| in},
      (?:thought|assumed){ that| an? | the| it| s?he| they}, (?:risk|chance|possibility|danger|prospect){ (?:that|of \\w+ing)}, at risk, on the (?:verge|brink), theor(?:y|ise|ize|ises|izes){ that}, hint~, sceptical, skeptical,
      thinks?{ that| \\w+ (?:\\w+ )?(?:may|might|is|was|caused)}, convinced{ that}, suspects?{ (?:\\w+ ){1,4}\\w+ed\\b}, (?:idea|notion|belief|hypothesis){ that}, dread~{ that}, reckon~, guess~, estimate~{ that [^.]{0,60}(?:could|may)}`,
    subject: `{\\b(?:is|are|remains?) (?:still )?}(?:unclear|uncertain|unproven|in doubt), (?:not|yet to) (?:yet )?(?:been |be )?(?:independently |officially )?(?:confirmed|verified|proven)`,
    keeps: `can, suggest~, link~, risks?, study~, probe~, investigate~, test~, question~, signs?, odds, tipped,
      may, fear~, suspect~, believe~, think~, thought, expect~`,
  },
  wish: {
    clause: `hope~, hopeful{ (?:that|of|the)}, wish~, want~{! (?:for|by|in|(?:everyone|you|people) to know)\\b}, (?:aim~|seek~|sought|bid|bids|push~|campaign~|apply~|offer~|look~|vie~){ to}, (?:try~|attempt~|plot~|conspire~){ to}, attempted, urge~, demand(?:s|ed|ing){! for}, demand{ that| the| an? },
      {!\\b(?:receiv|answer|tak|emergency|phone)\\w{0,3} }call~ (?:for|on), (?:ask~|(?<!an |the )appeal~|presses|pressing|lobby~|beg~){(?: [\\w'’]+){0,4} (?:to|for)\\b}, petition~, request~, recommend~, advise~{ that|(?: \\w+){1,3} to }, propose~, proposals?, suggest~{ \\w+ing},
      (?:consider~|weigh~|mull~|explore~|eye~|debate~|discuss~|study~){ (?:\\w+ing|whether|plans?|an? )}, in talks, negotiate~{ to}, threaten~{ to}, threat{ to \\w+ (?:the|an?)}, dreams?{ of}, would like, {\\bdraft }(?:bill|law|plan|rules?), bill{ (?:to|that would)}, vote on,
      optimistic, {^}with luck, (?:toy~|flirt~){ with}, apply~{ for}, (?:keen|eager|willing|open|itching){ to}, advocate~, plead~{ (?:for|with)}, implore~, bet~{ that}, moot~, float~{ (?:the|an?) }, contemplate~, ponder~, thinking{ (?:of|about)}, pray~{ (?:for|that)}`,
    word: 'should, must, ought, needs? to',
    keeps: `calls?, ask~, seek~, talks, plan~, bill, draft, warn~, threat~, offer~, push~, bid, goal, target~, tells?, told, needs?, backs?, vow~, pledge~, promise~, advise~, advice,
      consider~, weigh~, mull~, eye~, aim~, try~, threaten~, demand~, apply~`,
    sentence: `{\\bunder (?:an?|the) (?:\\w+ )?}(?:proposals?|bill|draft)`,
  },
  future: {
    word: `will, shall, (?:going|about|set|(?<=(?:is|are|['’]s) )due|poised|slated|scheduled|expected|projected|forecast|predicted|tipped|on track|on course|ready|agreed?|agrees|voted?|votes){ to}, planned, upcoming`,
    clause: `plan~{ to| on| for| an? }, intend~, prepare~{ to| for}, brace~, (?:promise~|pledge~|vow~){ to| that| an? }, expect~{! to}, predict~, forecast~{! to}, projects{ that}, anticipate~, warn~{ of}`,
    keeps: `\\w+['’]ll, would, next, tomorrow, tonight, soon, ahead, coming, looms?, faces?, later, by 20\\d\\d, in 20[3-9]\\d, from, until, announce~, approve~, order~, gets?, (?:mon|tues|wednes|thurs|fri|satur|sun)day,
      january, february, march, april, june, july, august, september, october, november, december, outlook, sees?, warning,
      plan~, expect~, set, due, pledge~, promise~, vow~, forecast~`,
  },
};
