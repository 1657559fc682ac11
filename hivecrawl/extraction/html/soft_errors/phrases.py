"""What soft errors say, in many languages. Patterns are matched against lower-case text."""

import re
from functools import cached_property


class Phrases:
    """Alternatives, parted by `|` or a line's end. Compiled on first use, which may never come."""

    def __init__(self, *texts: str) -> None:
        self.source = "|".join(line.strip() for text in texts for line in text.strip().splitlines())

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def found_in(self, text: str) -> str:
        found = self.pattern.search(text)
        return found[0] if found else ""


# Words that may stand around a phrase in a headline, and leave it a notice and no topic.
FILLERS = Phrases(r"""
    \b(?:o+ps|whoops|ups|hoppla|uh|oh|no|sorry|error|http|please|the|this|that|our|we|we're|we'll|it
    is|are|was|has|been|be|will|you|you're|your|were|looking|for|requested|currently|temporarily
    page|site|website|article|post|product|item|content|document|topic|url|yet|here|scheduled
    what|seems|looks|like|anymore
    fehler|die|diese|der|seite|webseite|wurde|konnte|werden|leider|ist|angeforderte|gesuchte|bitte
    erreur|la|cette|le|est|en|demandée|désolé|oups|página|pagina|sitio|esta|a|o|se|ha|erro|errore
    sito|in|fout|de|deze|sidan|siden|sivua|strona|strony|została|błąd|stránka|chyba|az|oldal|sayfa
    hata|halaman|trang|ошибка|страница|сайт|на|помилка|сторінка|сторінку|η|σελίδα|الصفحة|הדף|صفحه)\b
    お探しの|指定された|ページ[がは]?|でした|です|ただいま|抱歉|您访问的|页面|頁面|网站|系统|エラー|错误
    페이지[를가]?|요청하신|หน้า|[\W\d_]+
""")

_NOT_FOUND = r"""
    (?:not|n't|cannot) (?:be )?found|(?:can't|cannot|couldn't|could not) (?:seem to )?find
    (?:can't|couldn't|could not) be found|(?:does not|doesn't|no longer) exists?|nothing found
    no longer available|no such page
    nicht gefunden|existiert nicht|nicht mehr verfügbar|niet gevonden|bestaat niet
    hittades inte|kunde inte hittas|ikke fundet|ikke funnet|finnes ikke|ei löy(?:tynyt|dy)
    introuvable|non trouvée?|n'existe pas|no encontrad[ao]|no (?:se )?(?:ha )?encontr(?:ó|ado)
    no existe|não (?:foi )?encontrad[ao]|não existe|non (?:è stata )?trovat[ao]|non esiste
    nu a fost găsită|nie (?:została )?znalezion[ao]|nie istnieje|nenalezena|nebyla nalezena
    neexistuje|nem található|bulunamadı|δεν βρέθηκε|tidak ditemukan|không tìm thấy|ไม่พบ
    не найден[ао]?|не существует|не знайден[ао]|לא נמצא|غير موجودة?|(?:یافت|پیدا) نشد|नहीं मिला
    見つかりません|存在しません|未找到|找不到|不存在|찾을 수 없습니다
"""
NOT_FOUND = Phrases(_NOT_FOUND, r"(?<![\d#])(?:404|410)(?!\d)")

MAINTENANCE_TOPIC = Phrases(r"""
    maintenance(?: mode)?|wartung(?:sarbeiten|smodus)?|onderhoud|underhåll
    vedligeholdelse|vedlikehold|huolto|mantenimiento|manutenção|manutenzione|mentenanță
    konserwacja|údržba|karbantartás|bakım|συντήρηση|pemeliharaan|bảo trì|обслуживание|صيانة
    メンテナンス|维护|維護|점검
""")
MAINTENANCE_HEADLINE = Phrases(r"""
    (?:down|closed|offline|briefly unavailable) for (?:scheduled |planned )?maintenance
    (?:under|undergoing) (?:scheduled )?maintenance|maintenance in progress|temporarily unavailable
    service (?:temporarily )?unavailable|bad gateway|internal server error|gateway time-?out
    (?<![\d#])50[234](?!\d)
    (?:be )?(?:right back|back (?:soon|shortly))|establishing a database connection
    vorübergehend nicht (?:erreichbar|verfügbar)|wir sind (?:bald|gleich) (?:wieder da|zurück)
    site en maintenance|maintenance en cours|temporairement indisponible|en mantenimiento
    em manutenção|in manutenzione|in onderhoud|przerwa techniczna|probíhá údržba|bakımdayız
    (?:ведутся )?технические работы|технічні роботи|на обслуживании|временно недоступен
    メンテナンス中|维护中|維護中|正在维护|점검 중(?:입니다)?
""")
COME_BACK = Phrases(r"""
    we(?:'ll| will| should| expect to) be (?:right )?back|back (?:online )?(?:soon|shortly)
    (?<!to )(?:(?:check|come) back|try again) (?:later|in|shortly|soon)|site is (?:down|offline)
    (?:we are|we're|site is) (?:currently|temporarily) (?:performing|undergoing|down|offline|un)\w*
    (?:bald|gleich|in kürze) wieder (?:da|für|erreichbar|online|verfügbar)
    später (?:noch einmal|erneut|wieder)|(?:bald|gleich|in kürze) zurück
    de retour (?:très )?(?:bientôt|dans)|bientôt de retour|(?:réessaye[rz]|revenez) plus tard
    reven(?:ons|ez) (?:très )?(?:bientôt|vite)|volve(?:re)?mos (?:pronto|en)|vuelv[ae] más tarde
    (?:inténtelo|inténtalo)(?: de nuevo)? más tarde|volta(?:re)?mos em breve|novamente mais tarde
    torneremo|riprova più tardi|(?:snel|zo) (?:weer )?terug|later opnieuw|snart tillbaka
    wracamy|wrócimy|ponownie później|zkuste to později|daha sonra tekrar
    скоро вернемся|скоро вернёмся|(?:зайдите|попробуйте) позже|спробуйте пізніше
    しばらくお待ち|しばらくしてから|稍后再|稍後再|잠시 후
""")
# A notice speaks to the visitor, or of the very request. A page about an error does neither.
APOLOGY = Phrases(r"""
    sorry|apolog|\bo+ps\b|inconvenience|patience|thank you|we(?:'re| are| have been)\b
    leider|entschuldig|verständnis|geduld|désolé|excus|merci de|lo sentimos
    disculp|gracias por|desculp|lamentamos|spiacent|ci scusiamo|ongemak|helaas|tyvärr
    beklager|pahoittel|przepraszamy|omlouváme|elnézést|özür|maaf|xin lỗi|извин|сожалению|вибачте
    申し訳|ご迷惑|抱歉|죄송
""")
ADDRESS = Phrases(r"""
    you(?:'re| are| were)? (?:looking|trying|requested|followed|entered|typed)|your request
    (?:requested|this|that) (?:page|url)|the page (?:may|might|has|was|is|does|could|can)
    home ?page|(?:go|head) (?:back|home)|return to|\btry (?:again|the|a|our|using|search)|our team
    (?:use|using) the (?:search|menu|navigation)|check the (?:url|address|spelling)|\bwe (?:c|w)
    (?:server|application) (?:encountered|is temporarily|is overloaded)|contact (?:us|the|support)
    something went wrong|(?:been|was) (?:re)?moved|(?:been|was) deleted|at this (?:location|address)
    \b(?:sie|vous|usted|você|вы)\b|startseite|accueil|inicio|inicial|startpagina|главную|お探し|您
""")

# An outage in a sentence: we are at work, or the site is now in some state; and that is upkeep.
WE_ARE_WORKING = Phrases(r"""
    we(?:'re| are) (?:\w+ )?(?:performing|doing|undergoing|carrying out|down)|wir führen
    nous (?:effectuons|procédons|sommes en)|estamos (?:realizando|haciendo|fazendo|a realizar|e[nm])
    stiamo (?:effettuando|eseguendo|facendo)|(?:we|wij) (?:voeren|zijn)|vi (?:utför|udfører|utfører)
    trwają|prowadzimy|provádíme|проводим|ведутся|проводятся|проводяться|を行っております|を実施中
""")
SITE = Phrases(r"""
    site\b|\b(?:web|online)?shop\b|\bstore\b|seite|boutique|\bsitio|\bweb\b|tienda|\bloja\b|\bsito\b
    webbplats|hjemmeside|nettsted|sivusto|palvelu|stron[ay]|serwis|oldal|sitemiz|situs|сайт
    ιστότοπος|الموقع|האתר|サイト|网站|網站|系统|사이트|서비스
""")
IS_NOW = Phrases(r"""
    \b(?:is|ist|wird|befindet|est|está|encuentra|encontra|è|är|er|jest|je|este|sedang|đang)\b
    currently|\bon huolto|parhaillaan|jelenleg|şu anda|находится|закрыт|βρίσκεται|حاليا|כעת
    中です|正在|중입니다
""")
UPKEEP = Phrases(r"""
    (?:under|undergoing|for|in|en|de|une|some|scheduled|planned|performing) maintenance
    wartung|gewartet|onderhoud|underhåll|vedligehold|vedlikehold|huolto|huolletaan|mantenimiento
    manutenção|manutenzione|mentenanță|konserwac|prace (?:serwisowe|techniczne)|údržb|karbantartás
    bakım|συντήρηση|pemeliharaan|bảo trì|обслуживани|техническ\w+ работ|технічні роботи|صيانة
    תחזוקה|メンテナンス|维护|維護|점검
""")

# How the output of a program that crashed begins, and how PHP's ends.
TRACE = Phrases(r"""
    (?:php )?(?:fatal|parse) error ?: |(?:php )?warning ?: .{1,300} on line \d+ (?:php )?fatal error
    traceback \(most recent call last\)|exception in thread "|sqlstate\[
    (?:unhandled exception[.:] )?[\w.$]*(?:exception|error)\b.{0,300}? at [\w.$<>]+ ?\(
""")
TRACE_END = Phrases(r"(?:on line |\.php:)\d+$")
# The error pages of servers and frameworks, from their first word into their stock text.
CRASH_PAGE = Phrases(r"""
    error establishing a (?:database|redis) connection(?:$| this either means| to disable redis)
    server error in '[^']*' application.{0,400} description ?: an? (?:unhandled|application|exc)
    http status 500 .{0,200}type (?:exception|status) report|http error:? 500 .{0,300}uri ?:
    whitelabel error page this application has no explicit mapping.{0,200}status=5
    an unhandled exception occurred while processing the request\. [\w.]+exception
    \w+ at /.{0,400}request method ?:.{0,300}django version
    there has been a critical error on (?:this|your) website\.(?:$| learn more| please check)
    the website encountered an unexpected error\. (?:please )?try again later
""")

SIGN_IN_TOPIC = Phrases(r"""
    \b(?:log|sign)[ -]?(?:in|on)\b|authenticat|password protected|(?:access|permission) denied
    anmeld|einloggen|inloggen|aanmelden|logga in|logg inn|log ind|kirjaudu|connexion|se connecter
    identifi(?:cation|ez)|inici(?:ar|o de|a) sesi|acceder|\bacceso\b|\bentrar\b|iniciar sessão
    accedi|autentific|zaloguj|logowanie|přihlá[sš]|prihlá[sš]|prijava|bejelentkezés|giriş|σύνδεση
    \bmasuk\b|đăng nhập|เข้าสู่ระบบ|\bвход\b|войти|авторизац|вхід|увійти|התחבר|تسجيل الدخول|ورود
    लॉग ?इन|ログイン|サインイン|登录|登入|로그인
""")
SIGN_IN_DEMAND = Phrases(r"""
    (?:log|sign)[ -]?in (?:is )?required|authentication required
    session (?:has )?(?:expired|timed out)
    please (?:log|sign) ?in|(?:must|need to|have to) (?:be )?(?:log|sign)(?:ged|ed)? ?in
    (?:log|sign) ?in to (?:continue|view|see|read|access)|not (?:logged|signed) in
    anmeldung erforderlich|melden sie sich an|sitzung (?:ist )?abgelaufen|aanmelden verplicht
    connexion (?:nécessaire|requise)|veuillez vous connecter|session (?:a )?expirée?
    (?:necesario|debes?) iniciar sesión|sesión (?:ha )?(?:caducado|expirado)|faça login
    accesso (?:richiesto|necessario)|wymagane (?:za)?logowanie|требуется (?:авторизация|вход)
    необходимо (?:войти|авторизоваться)
    ログインが必要|ログインしてください|请先?登录|需要登录|로그인이 필요
""")

BOT_HEADLINE = Phrases(r"""
    just a moment|one more step|attention required|security check|(?:human|bot) verification
    robot check|pardon our interruption|ddos-guard|access denied|einen moment|un instant
    un momento|um momento|sicherheits(?:über)?prüfung|vérification|verificación|один момент
    проверка(?: браузера)?|しばらくお待ちください|请稍候|安全验证|人机验证
""")
BOT_DEMAND = Phrases(r"""
    (?:checking|verifying) (?:your browser|if the site connection|the security of your connection)
    (?:verify|verifying|confirm|prove|sure) (?:that )?you(?: are|'re) (?:a )?human
    (?:(?:verify|confirm|prove|making sure) (?:that )?)?you(?: are|'re) not a (?:ro)?bot
    are you a (?:robot|human)|unusual traffic from your|made us think you were a bot
    enable javascript and cookies to continue
    dass sie (?:ein mensch|kein (?:ro)?bot(?:er)?) sind|browser wird (?:über|ge)prüft
    vous (?:êtes (?:un )?humain|n'êtes pas un robot)|(?:eres|es) (?:un )?(?:ser )?humano
    no (?:eres|es) un robot|(?:você )?(?:é humano|não é um robô)|(?:sei umano|non sei un robot)
    geen robot bent|nie jesteś robotem|вы не робот|ви не робот|robot olmadığınızı
    人間であること|ロボットではない|您是真人|不是机器人|사람인지 확인|로봇이 아닙니다
""")

CONSENT_TOPIC = Phrases(r"""
    before you continue|\bconsent\b|bevor (?:sie|du)|einwilligung|zustimmung|consentement
    avant (?:de continuer|d'accéder)|antes de (?:continuar|ir a)|consentim|prima di continuare
    consenso|voordat je|toestemming|zanim przejdziesz|прежде чем|続行する前に|继续之前
""")
COOKIES = Phrases("cookie|eväste|kakor|ciasteczk|çerez|sütik|куки|クッキー|쿠키")
ACCEPT = Phrases(r"""
    accept|agree|allow|consent|akzeptier|zustimm|einverstanden|akkoord|godkänn|godta|hyväksy
    acept|aceit|accett|akceptuj|zgadzam|souhlas|přijmout|elfogad|kabul|αποδοχή|setuju|đồng ý
    принять|согла[сш]|прийняти|同意|接受|동의
""")
