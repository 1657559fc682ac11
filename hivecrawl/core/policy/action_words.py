"""The words by which sites name what a link does. All are in lower case, with no separators."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SIGN_OUT = _words("""
    logout logoff signout signoff dologout userlogout logmeout signmeout endsession
    abmelden abmeldung ausloggen uitloggen afmelden loggaut loggut logud kirjauduulos
    déconnexion deconnexion sedéconnecter sedeconnecter medéconnecter déconnecter deconnecter
    cerrarsesión cerrarsesion desconectar desconectarse desconexión tancalasessió
    terminarsessão encerrarsessão deslogar disconnetti disconnettiti deconectare
    wyloguj wylogujsię wylogowanie odhlásit odhlasit odhlásitse odhlásiť odhlášení odjava
    kijelentkezés kijelentkezes atsijungti logivälja çıkışyap oturumukapat αποσύνδεση
    выйти выйтиизсистемы завершитьсеанс вийти одјава התנתק התנתקות تسجيلالخروج تسجيلخروج
    लॉगआउट ออกจากระบบ đăngxuất dangxuat 退出登录 登出 注销 ログアウト サインアウト 로그아웃
""")
# These have other meanings too, so they count only with credentials.
LEAVE = _words("""
    exit quit disconnect salir sair esci uscita quitter sortir çıkış cikis keluar iziet ieșire
    kilépés выход вихід изход έξοδος יציאה خروج 退出
""")

# No page is named by one of these alone, unless it is about it.
REMOVING = _words("""
    delete del remove destroy erase trash purge
    löschen loeschen loschen entfernen verwijder verwijderen radera tabort slett slet poista
    supprimer effacer eliminar borrar excluir apagar remover elimina cancella rimuovi șterge
    usuń usun smazat odstranit vymazať obriši törlés torles sil hapus xóa xoá διαγραφή
    удалить видалити изтрий מחק حذف ลบ 删除 刪除 削除 삭제
""")
DRASTIC = REMOVING | _words("""
    revert rollback undelete untrash unpublish unapprove unsubscribe unwatch unfollow deactivate
    uninstall revoke upvote downvote markread markasread markallread addtocart addtobasket
""")
# These also name things and pages, so they count only where an action is expected.
CHANGING = DRASTIC | _words("""
    edit save update create add insert move rename merge restore undo reset clear flush empty drop
    publish approve reject accept decline confirm cancel close reopen resolve assign toggle set
    enable disable activate install upgrade restart reboot shutdown kill ban unban block unblock
    lock unlock protect unprotect watch subscribe follow like unlike vote star unstar pin unpin
    hide unhide mark flag spam unspam join leave send resend duplicate clone promote demote
    bearbeiten speichern sperren freigeben modifier valider publier annuler
    editar guardar publicar aprobar cancelar modifica salva edytuj zapisz
""")
# After an id these are commands too. Elsewhere they are lists and offsets.
CHANGING_AFTER_ID = CHANGING | _words("""
    archive unarchive start stop run retry complete favorite refund void capture charge pay ship
    fulfill renew suspend unsuspend pause terminate expire impersonate dismiss deny mute unmute
    kick rebuild regenerate rerun redeploy sync
""")
# Before an id these name the kind of page, as in /watch/7.
CHANGING_BEFORE_ID = CHANGING - _words("watch block set pin star flag")
# Last in a path whose query names a thing, these are commands: /follow?user=ada.
CHANGING_BY_QUERY = CHANGING_BEFORE_ID | _words("bookmark")
# One of these verbs beside one of these things is a command, as in /cache/clear or /close-account.
ENDING = DRASTIC | _words("""
    clear flush empty wipe truncate drop reset close cancel end terminate kill disable
    run restart reboot shutdown rebuild regenerate reindex
""")
STATE = _words("""
    all my everything account accounts user users profile session sessions cache caches cart basket
    log logs history data database db index queue jobs cron server admin subscription membership
    order orders post posts comment comments message messages notifications
""")

READING = _words("""
    view show display read get fetch load list browse index search find query queries lookup filter
    detail details info page pages article articles post posts topic thread forum board category
    tag tags item product entry news blog doc docs content home main default help about faq
    history diff revisions recent log backlink backlinks raw source render parse print download
    export feed rss atom sitemap media image file attachment gallery calendar profile login signin
    anzeigen ansehen zeigen lesen liste suche suchen voir afficher lire recherche rechercher
    ver mostrar leer listar lista buscar consultar detalle exibir visualizza mostra leggi cerca
    bekijk toon zoek pokaz szukaj zobrazit visa
""")

# Names of parameters
ACTION_NAMES = _words("""
    action act do op operation cmd subaction doaction
    aktion accion acao azione actie akcja akce aksi islem
""")
ROUTE_NAMES = _words("task mode method func function command event exec a sa r route controller")
TOPIC_NAMES = _words("""
    title id q s k query search searchterm term terms text keyword keywords word highlight filter
    tag tags topic category cat name slug article doc pagename returnto target ns idx from to
    subject label status state type sort section chapter h f
""")
TOKEN_NAMES = _words("""
    sectok sesskey authenticitytoken requestverificationtoken formtoken formkey formhash
    securitytoken securityhash requesttoken atltoken xftoken pauth mypostkey logouthash logoutkey
    antiforgerytoken
""")
# A long random value under one of these picks what to read: a commit, a version, a place in a list.
SELECTING_NAMES = (TOPIC_NAMES - {"k", "f"}) | _words("""
    id2 hb hp hpb r r1 r2 ci at sha sha1 commit rev revision ref branch tree blob base head old new
    since until v ver version cache cb etag chash page p path file cursor after before next prev
    start offset marker continue continuation pagetoken nexttoken nextpagetoken continuationtoken
    accesstoken apikey codechallenge samlrequest relaystate redirect return returnurl
    author source referrer
""")

# Names of parameters that choose how a page is shown, and no thing to act on.
DISPLAY_NAMES = _words("lang language locale hl v ver version view tab tabs highlight page ref")

# Folders whose pages, at any depth, are about things and do none.
MANUAL_FOLDERS = _words("""
    doc docs documentation manual manuals man handbook guide guides tutorial tutorials howto learn
    reference ref apidocs apireference javadoc commands cli sdk library functions methods statements
    help hc kb knowledgebase tree blob plain blame
    hilfe anleitung handbuch dokumentation aide ayuda ajuda documentacion guida pomoc
""")
# Here the next segment is a topic, as in /wiki/Delete. One after it may act on that topic.
TOPIC_FOLDERS = _words("wiki glossary dictionary faq tag tags search")
# These are as often an application's resources, so only a title of several words is a topic.
ARTICLE_FOLDERS = _words("blog news articles questions support topic topics category categories")
ACCOUNT_FOLDERS = _words("""
    account accounts user users member members customer profile my myaccount admin auth oauth oauth2
    oidc saml sso cas session sessions login security site api authentication
""")
# MediaWiki keeps its programs there.
SPECIAL_NAMESPACES = _words("""
    special spezial spécial especial speciale speciaal specjalna служебная 特別 特殊
""")
